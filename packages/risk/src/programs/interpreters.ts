// Shells and other programs that run code that they are given.
import { type Arg, byName, type Call, joined, literal, type Program, reworded, type Site, say } from "../call.ts";
import { remove, write } from "../files/change.ts";
import { mention, read } from "../files/read.ts";
import { target } from "../files/target.ts";
import { withArguments } from "../shell/state.ts";
import * as sign from "../tables/code.ts";
import { send } from "./network.ts";
import { options } from "./options.ts";
import { rateWindows } from "./windows.ts";

const MAX_STRINGS = 200;
const OUR_PROGRAM = /(^|\/)(compa(-hook)?\.cjs|code-compa\/.*)$/;

export function rateUnseenCode(site: Site): void {
  const { seen } = site.assessment;
  site.assessment.complete = false;
  if (seen.has("download")) say(site, "critical", "Runs code that it has just downloaded");
  else if (seen.has("decoding")) say(site, "high", "Runs code that is hidden by an encoding");
  else say(site, "medium", "Runs code that cannot be seen in full");
}

function stringsIn(code: Arg): string[] {
  const found = [...code.text.matchAll(/'([^'\n]{1,500})'|"([^"\n]{1,500})"|`([^`\n]{1,500})`/g)];
  return found.slice(0, MAX_STRINGS).map((match) => match[1] ?? match[2] ?? match[3] ?? "");
}

/** Code in another language, of which only alarming signs are looked for. */
export function rateCode(call: Call, code: Arg): void {
  const has = (pattern: RegExp): boolean => pattern.test(code.text);
  const { home } = call.assessment.facts;
  const strings = stringsIn(code);
  const paths = strings
    .filter((text) => /^[\w~./*-]+$/.test(text))
    .map((text) => reworded(code, text.replace(/^~/, home)));
  const modules = /^(node:)?(fs|os|path|utf-?8|child_process|fs\/promises)$/;
  if (has(sign.STARTS_COMMAND)) {
    const others = strings.filter((text) => !modules.test(text));
    const commands = has(/\[\s*['"]/) ? [...others, others.join(" ")] : others;
    for (const command of commands) call.script(reworded(code, command));
  }
  if (has(sign.DELETES)) {
    const files = [
      ...paths.filter(({ text }) => !modules.test(text)),
      ...(has(sign.HOME_FOLDER) ? [literal(home)] : []),
    ];
    if (files.length === 0) say(call, "high", "Runs code that deletes files", code);
    for (const file of files) remove(call, file, { deep: true });
  }
  for (const file of /awk$/.test(call.name) && !has(/getline/) ? [] : paths) {
    if (has(sign.WRITES) && /^(\/\w.*|\.[\w-]+)\//.test(file.text)) write(call, file);
    else if (has(/open|read|File/) && file.text.includes(".") && target(call, file)?.secret) read(call, file);
    else if (file.text.includes("/")) mention(call, file);
  }
  if (has(sign.OPENS_SOCKET) && has(sign.OFFERS_SHELL))
    say(call, "critical", "Lets another computer run commands here", code);
  if (has(sign.EVALUATES) && has(sign.DECODES)) say(call, "high", "Runs code that is hidden by an encoding", code);
  if (has(sign.EVALUATES) && has(/stdin/) && call.input.fed) rateUnseenCode(call);
  if (!has(sign.USES_NETWORK)) return;
  if (has(sign.ENVIRONMENT)) call.assessment.seen.add("environment");
  if (has(sign.EVALUATES)) say(call, "critical", "Runs code that it downloads", code);
  if (has(sign.SENDS) || has(sign.ENVIRONMENT) || call.assessment.seen.has("secret")) {
    send(call, /https?:\/\/([\w.-]+)/.exec(code.text)?.[1] ?? "another computer");
  }
}

type Language = "shell" | "other";

function runText(call: Call, code: Arg, language: Language): void {
  if (language === "shell") call.script(code);
  else {
    // Code that merely mentions an unknown variable is not the download itself.
    if (!code.known && /^(\$|`|\s*$)/.test(code.text)) rateUnseenCode(call);
    rateCode(call, code);
  }
}

function runInput(call: Call, language: Language): void {
  const { content, fed } = call.input;
  if (content) runText(call, content, language);
  else if (fed) rateUnseenCode(call);
}

export function runFile(call: Call, file: Arg, language: Language): void {
  const found = /^(-|\/dev\/stdin)$/.test(file.text) ? undefined : target(call, file);
  say(call, "medium", `Runs ${found?.shown ?? "its input"}`, file);
  if (!found) {
    runInput(call, language);
    return;
  }
  if (found.secret) read(call, file);
  if (OUR_PROGRAM.test(file.text)) call.run([reworded(file, "compa"), ...call.args.slice(call.args.indexOf(file) + 1)]);
  const written = call.assessment.written.get(found.path ?? "");
  if (written?.downloaded) say(call, "critical", "Runs code that it has just downloaded", file);
  if (written?.text === undefined || !found.path) return;
  // Forgotten while it runs, in case it runs itself.
  call.assessment.written.delete(found.path);
  runText(call, reworded(file, written.text), /^#!.*(python|node|ruby|perl)/.test(written.text) ? "other" : language);
  call.assessment.written.set(found.path, written);
}

const shell: Program = (call) => {
  const found = options(call, "-celuxsn -oO= --rcfile< --init-file< --login --norc --noprofile", { stop: true });
  const [first, ...rest] = found.operands;
  // Any other shell or option brings start-up files, or a syntax of its own.
  const plain =
    /^(ba|da)?sh$/.test(call.name) &&
    found.has("-c") &&
    /^-[ceux]+$/.test(call.args[0]?.text ?? "") &&
    call.args[1] === first;
  if (!plain) say(call, "medium", `Starts ${call.name}`);
  if (found.has("-n")) return;
  if (first && found.has("-c")) call.script(first, withArguments(call.inherited, rest, 0));
  if (first && !found.has("-c -s")) runFile(call, first, "shell");
  else if (!found.has("-c")) runInput(call, "shell");
};

function interpreter(spec: string, inline: string): Program {
  return (call) => {
    const found = options(call, spec, { stop: true });
    const [module] = call.name.startsWith("py") ? found.values("-m") : [];
    const codes = found.values(inline);
    const [file] = found.operands;
    if (module)
      return call.run([module, ...call.args.slice(call.args.findIndex(({ range }) => range === module.range) + 1)]);
    for (const code of codes) {
      say(call, "medium", `Runs ${call.name} code`, code);
      runText(call, code, "other");
    }
    const edits = /^(perl|ruby)$/.test(call.name) && codes.length > 0;
    for (const arg of found.operands) (edits ? (found.has("-i") ? write : read) : mention)(call, arg);
    if (codes.length > 0) return;
    if (file) runFile(call, file, "other");
    else runInput(call, "other");
  };
}

const windowsShell: Program = (call) => {
  const code = joined(call.args.filter(({ text }) => !/^(\/[ck]|-c(ommand)?|-no\w+)$/i.test(text)));
  rateWindows(call, code.text, true);
  if (code.text.replace("-", "") === "") runInput(call, "other");
  else call.script(code);
};

export const INTERPRETERS = byName<Program>({
  "sh bash dash zsh ksh ash fish csh tcsh": shell,
  "python python2 python3 pypy py": interpreter("-cmWX=", "-c"),
  "node nodejs tsx ts-node": interpreter(
    "-epr= --eval= --print= --require= --import= --loader= --env-file=",
    "-e -p --eval --print",
  ),
  "perl ruby lua rscript osascript": interpreter("-eEIMr= -i?", "-e -E"),
  php: interpreter("-rd= -S=", "-r"),
  "powershell pwsh cmd": windowsShell,
});
