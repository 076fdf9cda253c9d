// sed and awk, whose scripts can write files and run commands.
import { type Arg, byName, type Call, type Program, reworded, say } from "../call.ts";
import { write } from "../files/change.ts";
import { read } from "../files/read.ts";
import { SED } from "../tables/readers.ts";
import { rateCode } from "./code.ts";
import { allowedOptions } from "./options.ts";

const MAX_SCRIPT = 10_000;

/** Text up to a delimiter. seds disagree on a delimiter in brackets, so there it is not accepted. */
function upTo(delimiter: string): string {
  return String.raw`(?:\\.|\[\^?\]?(?:\[:\w+:\]|[^\][\n${delimiter}])*\]|[^\\[\n${delimiter}])*[${delimiter}]`;
}

const ADDRESS = String.raw`(?:\d+(?:~\d+)?|\$|\+\d+|/${upTo("/")}I?)`;
const SUBSTITUTIONS = [..."/|#,@:!%"].map(
  (mark) => String.raw`s[${mark}]${upTo(mark)}(?:\\.|[^\\\n${mark}])*[${mark}][gpiImM\d]*`,
);
const PRINTING_STEP = new RegExp(
  String.raw`[\s;]*(?:${ADDRESS}(?:,${ADDRESS})?)? *!? *(?:\{|(?:[pPdDnNgGhHxlz=}]|[qQ]\d*|${SUBSTITUTIONS.join("|")}|y/\w*/\w*/) *(?=[;}\n]|$))[\s;]*`,
  "y",
);

function onlyPrints(script: string): boolean {
  if (script.length > MAX_SCRIPT) return false;
  PRINTING_STEP.lastIndex = 0;
  while (PRINTING_STEP.lastIndex < script.length) if (!PRINTING_STEP.test(script)) return false;
  return true;
}

function rateSedScript(call: Call, script: Arg): void {
  if (onlyPrints(script.text) && !script.below) return;
  say(call, "medium", "Has a sed script that may do more than print", script);
  for (const [, step, rest = ""] of script.text.matchAll(/(?:^|[\d$;{}/|\n])[gp]? ?([wWrRe]) ([^\n]+)/g)) {
    if (step === "e") call.script(reworded(script, rest));
    else if (/^[^\s;|]*[^\s;|/g]$/.test(rest) && /^(\.|\/\w)/.test(rest))
      (/w/i.test(step ?? "") ? write : read)(call, reworded(script, rest));
  }
}

const sed: Program = (call) => {
  // BSD's sed takes the backup's suffix as a word of its own.
  const args = call.args.filter(({ text }, index) => !(call.args[index - 1]?.text === "-i" && /^(\.\w+)?$/.test(text)));
  const found = allowedOptions(call, SED, { args });
  const skip = found.has("-e --expression -f --file") ? 0 : 1;
  const inPlace = found.has("-i --in-place -I");
  if (found.has("-f --file") || inPlace)
    say(call, "medium", inPlace ? "Edits files with sed" : "Runs a sed script from a file");
  for (const script of [...found.operands.slice(0, skip), ...found.values("-e --expression")])
    rateSedScript(call, script);
  for (const file of found.operands.slice(skip)) {
    if (inPlace) write(call, file, "Edits");
    else read(call, file);
  }
};

/** Strings are set aside only where nothing else could hold a quote: more than that takes a full parser. */
function onlyPrintsAwk(program: string): boolean {
  if (/system|getline|ENVIRON|ARGV|ARGC|SYMTAB|@|\\\n|\bextension\b/.test(program)) return false;
  const bare = /[/\\#]/.test(program) ? program : program.replace(/"[^"\n]*"/g, '""');
  // Only what follows a `print` can be a redirection.
  const printed = /print/.exec(bare);
  return !printed || !/>(?!=)|\|/.test(bare.slice(printed.index).replaceAll("||", ""));
}

const awk: Program = (call) => {
  const found = allowedOptions(call, "-Fv= -f<", { stop: true });
  const files = [...found.operands];
  const program = found.has("-f") ? undefined : files.shift();
  const isPlain = program && !program.below && onlyPrintsAwk(program.text);
  if (!isPlain) say(call, "medium", "Has an awk program that may do more than print", program);
  if (program) rateCode(call, program);
  for (const [, arrow, file = ""] of isPlain ? [] : (program?.text.matchAll(/([<>]) ?"([^"]{1,300})"/g) ?? []))
    (arrow === ">" ? write : read)(call, { text: file, known: true });
  const inPlace = call.args.some(({ text }) => text === "inplace");
  for (const file of files.slice(inPlace ? 1 : 0)) (inPlace ? write : read)(call, file);
};

export const TEXT_EDITORS = byName({ "sed gsed": sed, "awk gawk mawk nawk": awk });
