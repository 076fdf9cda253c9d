// Shells and other programs that run code that they are given.
import { type Arg, byName, type Call, joined, type Program, reworded, type Site, say } from "../call.ts";
import { write } from "../files/change.ts";
import { mention, read } from "../files/read.ts";
import { target } from "../files/target.ts";
import { hasOwnVariables, withArguments } from "../shell/state.ts";
import { EVALUATES } from "../tables/code.ts";
import { rateCode } from "./code.ts";
import { options } from "./options.ts";
import { rateWindows } from "./windows.ts";

const OUR_PROGRAM = /(^|\/)(compa(-hook)?\.cjs|code-compa\/.*)$/;

export function rateUnseenCode(site: Site): void {
  const { seen } = site.assessment;
  site.assessment.complete = false;
  if (seen.has("download")) say(site, "critical", "Runs code that it has just downloaded");
  else if (seen.has("decoding")) say(site, "high", "Runs code that is hidden by an encoding");
  else say(site, "medium", "Runs code that cannot be seen in full");
}

type Language = "shell" | "other";

function runText(call: Call, code: Arg, language: Language): void {
  if (language === "shell") call.script(code);
  else {
    // Code that merely mentions an unknown variable is not the download itself.
    if (!code.known && /^(\$|`|\s*$)/.test(code.text)) rateUnseenCode(call);
    if (call.input.fed && EVALUATES.test(code.text) && code.text.includes("stdin")) rateUnseenCode(call);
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
  if (
    written?.downloaded ||
    /^https?:/.test(file.text) ||
    (call.assessment.seen.has("unpacked download") && language === "shell")
  )
    say(call, "critical", "Runs code that it has just downloaded", file);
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
  // The new shell sees only the variables that were exported, which is not followed.
  if (first?.text.includes("$") && hasOwnVariables(call.state))
    say(call, "medium", "Uses variables that the new shell may not see");
  if (!plain) say(call, "medium", `Starts ${call.name}`);
  if (found.has("-n")) return;
  if (first && found.has("-c")) call.script(first, withArguments(call.inherited, rest, 0));
  if (first && !found.has("-c -s")) runFile(call, first, "shell");
  else if (!found.has("-c")) runInput(call, "shell");
};

function rateServed(call: Call): void {
  const [folder] = options(call, "-m= -d= --directory=").values("-d --directory");
  if (folder) read(call, folder, {});
}

function interpreter(spec: string, inline: string): Program {
  return (call) => {
    const found = options(call, spec, { stop: true });
    const [module] = call.name.startsWith("py") ? found.values("-m") : [];
    const codes = found.values(inline);
    const [file] = found.operands;
    if (module?.text === "http.server") rateServed(call);
    if (module)
      return call.run([module, ...call.args.slice(call.args.findIndex(({ text }) => text.endsWith(module.text)) + 1)]);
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

/** Runtimes that are package managers too, and so have a table of verbs as well. */
const runtime: Program = (call) => {
  const found = options(call, "-ep= --eval= --print=");
  const [verb, next] = found.operands;
  const codes = verb?.text === "eval" && next ? [next] : found.values("-e -p --eval --print");
  for (const code of codes) runText(call, code, "other");
  const file = verb?.text === "run" ? next : verb;
  if (file && codes.length === 0 && /^-$|^https?:|\.[jt]s$/.test(file.text)) runFile(call, file, "other");
};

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
  "deno bun": runtime,
  php: interpreter("-rd= -S=", "-r"),
  "powershell pwsh cmd": windowsShell,
});
