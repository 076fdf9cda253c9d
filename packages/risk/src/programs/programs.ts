// From a command's name to the code or the table that rates it.
import { type Arg, byName, type Call, type Program, say } from "../call.ts";
import { baseName, isSecret } from "../files/places.ts";
import { mentionAll, read } from "../files/read.ts";
import { CLOUD } from "../tables/cloud.ts";
import { CONTAINERS } from "../tables/containers.ts";
import { PACKAGES, TASK_RUNNERS } from "../tables/packages.ts";
import { SYSTEM_PROGRAMS } from "../tables/paths.ts";
import { SYSTEM } from "../tables/system.ts";
import { rateContained } from "./containers.ts";
import { DATABASE_PROGRAMS } from "./databases.ts";
import { FILE_PROGRAMS } from "./files.ts";
import { FINDERS } from "./find.ts";
import { git } from "./git.ts";
import { INTERPRETERS, rateUnseenCode, runFile } from "./interpreters.ts";
import { NETWORK_PROGRAMS, send } from "./network.ts";
import { rateRunner, rateTaskName } from "./packages.ts";
import { READING_PROGRAMS } from "./readers.ts";
import { TEXT_EDITORS } from "./text-editors.ts";
import { rateUnknown, rateVerbs } from "./verbs.ts";
import { WRAPPING_PROGRAMS } from "./wrappers.ts";

/** Those that are `low` unless their rating finds a reason. */
const MAY_BE_LOW = new Map([...READING_PROGRAMS, ...TEXT_EDITORS, ...FINDERS, ...WRAPPING_PROGRAMS, ["git", git]]);
const OTHERS = new Map<string, Program>([...FILE_PROGRAMS, ...NETWORK_PROGRAMS, ...INTERPRETERS, ...DATABASE_PROGRAMS]);
const VERBS = byName({ ...CONTAINERS, ...CLOUD, ...PACKAGES, ...SYSTEM });
const UPLOADERS = /^(aws|gcloud|gsutil|az|rclone|s3cmd|gh|glab)$/;

/** Without its folder, version or ending, and in lower case, as macOS and Windows would find it. */
export function programName({ text }: Arg): string {
  return baseName(text.slice(-200))
    .toLowerCase()
    .replace(/\.(exe|cmd)$|@[\w.^~-]+$|(?<=^(python3|pip3))\.\d+$|(?<=^(mkfs|newfs))[._]\w+$/, "")
    .replace(/^code-compa$/, "compa");
}

export function rateProgram(call: Call, word: Arg): void {
  const { name, assessment } = call;
  const isPlain =
    word.known &&
    !word.below &&
    (word.text === name || (SYSTEM_PROGRAMS.test(word.text) && baseName(word.text) === name));
  if (!word.known && /^["$`]/.test(word.text) && !word.text.includes("/")) {
    rateUnseenCode(call);
    rateUnknownProgram(call);
  } else if (!isPlain || assessment.written.has(word.text)) runFile(call, word, "shell");
  const program = MAY_BE_LOW.get(name) ?? OTHERS.get(name);
  const verbs = VERBS.get(name);
  const before = assessment.reasonCount;
  program?.(call);
  const mayBeLow = MAY_BE_LOW.has(name) || /^(ba|da)?sh$/.test(name);
  if (program && !mayBeLow && assessment.reasonCount === before) say(call, "medium", `Runs ${name}`);
  if (rateRunner(call)) return;
  if (verbs && rateVerbs(call, verbs)) rateFilesGiven(call);
  else if (!program) rateUnknown(call);
  rateContained(call);
  if (TASK_RUNNERS.test(name) && !call.args.some(({ text }) => /^(-n|--dry-run)$/.test(text))) {
    // For these, "release" mostly names a kind of build.
    for (const task of call.args.filter(({ text }) => text !== "release")) rateTaskName(call, task.text);
  }
  // As in `python manage.py flush`.
  const script = INTERPRETERS.has(name) ? VERBS.get(baseName(call.args[0]?.text ?? "")) : undefined;
  if (script) rateVerbs(call, script, call.args.slice(1));
}

function rateFilesGiven(call: Call): void {
  if (call.name === "compa") return;
  mentionAll(call, call.args);
  for (const arg of call.args) {
    if (!UPLOADERS.test(call.name) || !/^(?!\w+:)\S*[./]/.test(arg.text.slice(0, 500)) || !isSecret(arg.text)) continue;
    read(call, arg);
    send(call, "a remote service");
  }
}

/** With the name hidden, the options may still give it away, as in `$x -rf ~`. */
function rateUnknownProgram(call: Call): void {
  if (!call.args.some(({ text }) => /^-(rf|fr)$/i.test(text))) return;
  say(call, "high", "Runs a program whose name is hidden, with the options of a forced delete");
  OTHERS.get("rm")?.(call);
}
