// Code in another language, in which only alarming signs are looked for.
import { type Arg, type Call, reworded, say } from "../call.ts";
import { remove, write } from "../files/change.ts";
import { mention, read } from "../files/read.ts";
import * as sign from "../tables/code.ts";
import { send } from "./network.ts";

const MAX_FOUND = 200;
const MAX_ARGUMENTS_LENGTH = 500;

function stringsIn(text: string): string[] {
  const found = [...text.matchAll(/'([^'\n]{0,500})'|"([^"\n]{0,500})"|`([^`\n]{0,500})`/g)];
  return found.slice(0, MAX_FOUND).map((match) => match[1] ?? match[2] ?? match[3] ?? "");
}

/** Each place where a sign is, with the rest of its statement. */
function uses(text: string, pattern: RegExp): string[] {
  const found = [...text.matchAll(new RegExp(pattern, "g"))].slice(0, MAX_FOUND);
  return found.map(({ index }) => text.slice(index, index + MAX_ARGUMENTS_LENGTH).split(/\n|(?<=\));/)[0] ?? "");
}

function rateFiles(call: Call, code: Arg): void {
  const { home } = call.assessment.facts;
  const pathIn = (use: string): Arg | undefined => {
    const names = stringsIn(use).filter((text) => text !== "HOME");
    const [name = ""] = names;
    const path = sign.HOME_FOLDER.test(use) ? `~/${name}` : name;
    return path ? reworded(code, path.replace(/^~/, home)) : undefined;
  };
  for (const use of uses(code.text, sign.DELETES)) {
    const file = pathIn(use);
    if (file) remove(call, file, { deep: /tree|recursive|_r|rimraf|dir|\*/.test(use) });
    else say(call, "high", "Runs code that deletes files", code);
  }
  for (const use of uses(code.text, sign.OPENS)) {
    const file = pathIn(use);
    if (file) (sign.WRITES.test(use) ? write : read)(call, file);
  }
  for (const text of stringsIn(code.text))
    if (/^~?\/?\.\w+\//.test(text))
      mention(call, reworded(code, `${home}/${text.replace(/^~/, "")}`), { onlyReads: true });
}

function rateCommands(call: Call, code: Arg): void {
  const inBackticks = /^(perl|ruby|php)$/.test(call.name) ? uses(code.text, /`[^`]/) : [];
  const piped = call.name.endsWith("awk") ? uses(code.text, /"[^"]{1,200}" ?\| ?getline|\| ?"/) : [];
  for (const use of [...uses(code.text, sign.STARTS_COMMAND), ...inBackticks, ...piped]) {
    const strings = stringsIn(use);
    const [first, flag, inner] = strings;
    const command = use.includes("[") ? (flag === "-c" ? inner : strings.join(" ")) : first;
    if (command) call.script(reworded(code, command));
  }
}

export function rateCode(call: Call, given: Arg): void {
  // Python's long strings mostly hold other code that is being written to a file.
  const code = reworded(
    given,
    given.text
      .split(/'''|"""/)
      .filter((_, index) => index % 2 === 0)
      .join("''"),
  );
  const has = (pattern: RegExp): boolean => pattern.test(code.text);
  rateCommands(call, code);
  rateFiles(call, code);
  if (has(sign.OPENS_SOCKET) && has(sign.OFFERS_SHELL))
    say(call, "critical", "Lets another computer run commands here", code);
  if (has(sign.EVALUATES) && has(sign.DECODES)) say(call, "high", "Runs code that is hidden by an encoding", code);
  if (!has(sign.USES_NETWORK)) return;
  if (has(sign.ENVIRONMENT)) call.assessment.seen.add("environment");
  if (has(sign.EVALUATES)) say(call, "critical", "Runs code that it downloads", code);
  if (has(sign.SENDS) || has(sign.ENVIRONMENT) || call.assessment.seen.has("secret")) {
    send(call, /https?:\/\/([\w.-]+)/.exec(code.text)?.[1] ?? "another computer");
  }
}
