import { type Arg, byName, type Call, joined, literal, type Program, say } from "../call.ts";
import { write } from "../files/change.ts";
import { baseName, isSecret, parentOf } from "../files/places.ts";
import { look, measure, read } from "../files/read.ts";
import { SECRET_WORD } from "../tables/paths.ts";
import { GREP, JQ, READERS, type Reader, RIPGREP } from "../tables/readers.ts";
import { allowedOptions } from "./options.ts";

const HERE = literal(".");

/** What a reader prints, where later parts may depend on it. */
function outputOf(call: Call, operands: Arg[]): Call["output"] {
  const [only] = call.args.length === 1 ? operands : [];
  const line = (text: string) => ({ content: { text: `${text}\n`, known: !text.includes("\n") } });
  if (call.name === "pwd" && call.state.cwd && call.args.length === 0) return line(call.state.cwd);
  if (/^(true|:)$/.test(call.name)) return { content: literal("") };
  // An earlier command may have taken some of the input.
  const { content } = call.input;
  if (call.name === "cat" && call.args.length === 0) return { content: content && { ...content, known: false } };
  if (call.name === "cat" && only?.text === "/dev/null") return { content: literal("") };
  if (only?.known && !only.below && /^[\w./-]*\w$/.test(only.text) && !only.text.includes("//")) {
    if (call.name === "basename") return line(baseName(only.text));
    if (call.name === "dirname") return line(parentOf(only.text));
  }
  if (call.name === "base64" && call.args.some(({ text }) => /^-(-d|[dD])/.test(text))) {
    call.assessment.seen.add("decoding");
    const coded = call.input.content?.text.trim() ?? "";
    if (/^[a-z\d+/]+={0,2}$/i.test(coded) && coded.length % 4 === 0)
      return { content: { text: atob(coded), known: false } };
  }
  return {};
}

function reader({ operands: kind, options, writesSecond, only, deep }: Reader): Program {
  return (call) => {
    // After a file, xxd takes even `-u` for the file to write.
    const { operands } = allowedOptions(call, options, { stop: writesSecond });
    for (const [index, arg] of operands.entries()) {
      if (only && !only.test(arg.text)) say(call, "medium", `What ${arg.text} makes ${call.name} do is not known`, arg);
      if (writesSecond && (index === 1 || arg.below)) write(call, arg);
      else if (kind === "read") read(call, arg, deep ? { followsLinks: true } : undefined);
      else if (kind === "measure") measure(call, arg);
      else if (kind === "look") look(call, arg);
    }
    // BSD's programs take every word after the first file for a file, an option's value included.
    const late = kind === "read" && !deep && operands[0] ? call.args.slice(call.args.indexOf(operands[0])) : [];
    for (const arg of late) if (isSecret(arg.text)) read(call, arg);
    if (operands.length === 0 && /^(ls|tree|du)$/.test(call.name)) look(call, HERE);
    call.output = outputOf(call, operands);
  };
}

const grep: Program = (call) => {
  const isRipgrep = !call.name.endsWith("grep");
  const found = allowedOptions(call, isRipgrep ? RIPGREP : GREP);
  const skip = found.has("-e --regexp -f --file --files") ? 0 : 1;
  const patterns = [...found.operands.slice(0, skip), ...found.values("-e --regexp")];
  const seeksSecrets = patterns.some(({ text }) => SECRET_WORD.test(text) || /PRIVATE KEY|^[.=^]?$/.test(text));
  const deep = isRipgrep || found.has("-r -R --recursive --dereference-recursive -d --directories");
  const texts = (names: string): string[] => found.values(names).map(({ text }) => text);
  const globs = texts("-g --glob --iglob");
  const wanted = globs.filter((glob) => !glob.startsWith("!"));
  const search = isRipgrep
    ? {
        // A glob or a type can select a hidden file.
        skipsHidden: !found.has("-. --hidden -u --unrestricted -t --type") && wanted.length === 0,
        followsLinks: found.has("-L --follow"),
        only: wanted.flatMap(
          (glob) =>
            /^\*\.\{([\w,]+)\}$/
              .exec(glob)?.[1]
              ?.split(",")
              .map((end) => `*.${end}`) ?? glob,
        ),
      }
    : { followsLinks: found.has("-R --dereference-recursive"), only: texts("--include"), except: texts("--exclude") };
  const typed = texts("-t --type");
  if (typed.length > 0 && typed.every((type) => /^(ts|js|py|go|rust|java|c|cpp|md|css|html)$/.test(type)))
    search.only.push("*.ts");
  const namesOnly = found.has(
    `-l -c -q --files --files-with-matches --files-without-match --count --quiet${isRipgrep ? "" : " -L"}`,
  );
  const files = found.operands.slice(skip);
  // Even behind a pipe: ripgrep goes back to the folder once `-f -` has used its input up.
  if (files.length === 0 && deep) files.push(HERE);
  for (const file of files) {
    if (namesOnly && !found.has("--json") && !(seeksSecrets && /^[~/]/.test(file.text))) measure(call, file, search);
    else read(call, file, deep ? { ...search, seeksSecrets } : undefined);
  }
  if (found.operands.some((arg, index) => index < skip && arg.below))
    say(call, "medium", "Takes a file's name as its pattern");
  if (seeksSecrets && files.length === 0 && call.assessment.seen.has("environment")) {
    say(call, "high", "Picks secrets out of the environment");
  }
};

const jq: Program = (call) => {
  let skipped = 0;
  const args = call.args.filter(({ text }) => {
    if (skipped === 0 && /^--arg(json)?$/.test(text)) skipped = 3;
    if (skipped === 0) return true;
    skipped--;
    return false;
  });
  const [filter, ...files] = allowedOptions(call, JQ, { args }).operands;
  if (
    call.args.some((arg) => !arg.known) ||
    /(?<![.\w"])(env|ENV|import|include|input_filename|modulemeta)\b/.test(filter?.text ?? "")
  ) {
    say(call, "medium", "Has jq read more than its input", filter);
  }
  for (const file of files) read(call, file);
};

const print: Program = (call) => {
  const secret = call.args.find(
    ({ text, known }) => !known && text.match(/\$\{?\w+\b(?!:?\+)/g)?.some((name) => SECRET_WORD.test(name)),
  );
  if (secret) say(call, "high", `Prints the secret in ${secret.text}`, secret);
  const [first, ...rest] = call.args;
  const isEcho = call.name === "echo";
  // `-v` and `%n` set a variable, and zsh does arithmetic for `%d`.
  const computes =
    /%[^a-z%]{0,9}[dioxXufeEgG]|%[^a-z%]{0,9}\*/.test(first?.text ?? "") &&
    rest.some(({ text }) => /[[$]|=/.test(text));
  if (!isEcho && first && (!first.known || computes || /^-v|%[^a-z%]{0,9}[hlLjzt]*n/.test(first.text))) {
    say(call, "medium", "May set a variable through printf");
  }
  const flagged = isEcho ? /^-[neE]+$/.test(first?.text ?? "") : /^%[sb](\\n)?$/.test(first?.text ?? "");
  const values = rest.values();
  const filled =
    isEcho || flagged || !first
      ? call.args.slice(flagged ? 1 : 0)
      : [{ ...first, text: first.text.replace(/%s/g, () => values.next().value?.text ?? "") }];
  const { text, known } = joined(filled);
  const exact = known && isEcho && !first?.text.startsWith("-") && !text.includes("\\");
  if (/\\(x[\da-f]|[0-7]{2})/i.test(text)) call.assessment.seen.add("decoding");
  call.output = { content: { text: `${text.replaceAll("\\n", "\n")}\n`, known: exact } };
};

const test: Program = (call) => {
  const args = call.name === "[" ? call.args.slice(0, -1) : call.args;
  for (const [index, arg] of args.entries()) {
    // Unquoted, an unknown word could split into `-v` and an index that runs a command.
    if (/^-[vR]$/.test(arg.text) || !arg.known) say(call, "medium", `What ${arg.text} makes test do is not known`, arg);
    if (/^-[b-hkprsuwxLOGS]$/.test(args[index - 1]?.text ?? "")) look(call, arg);
  }
};

export const READING_PROGRAMS = new Map<string, Program>([
  ...[...READERS].map(([name, row]) => [name, reader(row)] as const),
  ...byName({ "grep egrep fgrep rg": grep, jq, "echo printf": print, "test [": test }),
]);
