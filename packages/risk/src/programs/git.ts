import { type Arg, type Call, joined, literal, type Program, reworded, say } from "../call.ts";
import { write } from "../files/change.ts";
import { isSecret } from "../files/places.ts";
import { look, read } from "../files/read.ts";
import { target, touch } from "../files/target.ts";
import {
  ADDRESS_WITH_SECRET,
  GIT,
  GIT_COMMAND_SETTING,
  GIT_PROGRAM_SETTINGS,
  GIT_READERS,
  type GitReader,
} from "../tables/git.ts";
import { SECRET_WORD } from "../tables/paths.ts";
import { allowedOptions, options } from "./options.ts";
import { rateUnknown, rateVerbs } from "./verbs.ts";

const REPOSITORY_WORK = 100;

function checkRepository(call: Call, command: string): string | undefined {
  const { assessment, state } = call;
  const folder = state.cwd && assessment.places.resolve(state.cwd, "/");
  look(call, literal("."));
  assessment.spend(REPOSITORY_WORK);
  const repository = folder ? assessment.facts.repository(folder) : undefined;
  for (const [key, value] of repository?.config ?? []) {
    const named = GIT_PROGRAM_SETTINGS.some(([setting, commands]) => setting.test(key) && commands.test(command));
    const isSwitch = value === "false" || (value === "true" && key === "core.fsmonitor");
    if (named && !isSwitch) say(call, "medium", `The repository's setting ${key} can make git run a program`);
    if (command === "remote" && /^remote\..*url$/.test(key) && ADDRESS_WITH_SECRET.test(value))
      say(call, "medium", `May print the password or token in the repository's setting ${key}`);
  }
  if (repository?.hooks.includes("post-index-change") && /^(status|diff|describe)/.test(command)) {
    say(call, "medium", "Runs the repository's post-index-change hook");
  }
  return repository?.root;
}

/** Whether the command is one that only reads. */
function rateReading(call: Call, command: string, reader: GitReader): boolean {
  const peek = options(call, reader.options);
  if (reader.first && !reader.first.test(peek.operands[0]?.text ?? "") && !peek.has(reader.orWith ?? "")) return false;
  // After an option, `stash` takes a word for a path.
  if (reader.first && !reader.orWith && peek.operands[0] && peek.operands[0] !== call.args[0]) return false;
  if (reader.first && peek.strange.length > 0) return false;
  const found = allowedOptions(call, reader.options);
  const root = checkRepository(call, command);
  if (call.args.some(({ text }) => /%G|%\(signature/.test(text)))
    say(call, "medium", "Runs a program to check signatures");
  const isSearch = command === "grep";
  const summary =
    found.has(isSearch ? "-l --name-only" : "--stat --name-only --name-status --numstat --shortstat --quiet") ||
    /^(log|rev-list)$/.test(command);
  const prints =
    reader.prints &&
    (!summary ||
      found.has("-p -u --patch -L -U --unified --word-diff --color-words -W --function-context --check") ||
      command === "show");
  const paths = found.operands.slice(isSearch && !found.has("-e") ? 1 : 0);
  for (const arg of [...paths, ...found.values("-L")]) {
    const file = reworded(arg, arg.text.slice(arg.text.lastIndexOf(":") + 1).replace(/^\([\w,]*\)/, ""));
    if (prints && isSecret(file.text)) read(call, file);
    // Outside a repository, `diff` compares any two paths.
    else if (prints && command === "diff" && (!root || /^(\/|\.\.)/.test(arg.text))) read(call, arg, {});
    else look(call, arg);
  }
  if (isSearch && prints) {
    const seeksSecrets = SECRET_WORD.test(joined(call.args).text);
    const folders = paths.filter(({ text }) => call.assessment.facts.isFolder(`${call.state.cwd}/${text}`));
    const only = paths.every(({ text }) => /^\*\.\w+$/.test(text)) ? paths.map(({ text }) => text) : [];
    // Only tracked files are searched, so a secret on disk may well be out of reach.
    for (const folder of paths.length > 0 && folders.length === paths.length ? folders : [literal(".")]) {
      read(call, folder, { only, seeksSecrets: seeksSecrets && found.has("--untracked --no-index") });
    }
  }
  if (root && command === "rev-parse" && joined(call.args).text === "--show-toplevel")
    call.output = { content: literal(root) };
  return true;
}

function touchConfig({ assessment }: Call): void {
  assessment.touch({ kind: "edit", names: [`${assessment.places.workspace}/.git/config`], guarded: true });
}

function touchBelow(call: Call, folder: Arg, loses?: "files"): void {
  const found = target(call, folder);
  if (found) touch(call, found, "edit", { deep: true, loses });
}

/** With -x or -X, `git clean` takes ignored files too. A path with a pattern in it may mean any of them. */
function touchIgnored(call: Call): void {
  const found = options(call, "-e= --exclude=");
  if (!found.has("-x -X") || found.has("-n --dry-run")) return;
  const arePlain = found.operands.length > 0 && found.operands.every((arg) => arg.known && !/[*?[:]/.test(arg.text));
  for (const path of arePlain ? found.operands : [literal(".")]) touchBelow(call, path, "files");
}

function rateConfig(call: Call): void {
  const found = options(call, "-f= --file= --type=");
  const [key, value] = found.operands.filter(({ text }, index) => index > 0 || !/^(get|set|list)$/.test(text));
  const prints =
    !found.has("--unset --unset-all -e --edit --remove-section") &&
    key?.text !== "edit" &&
    (!value || found.has("--get --get-all --get-regexp"));
  if (prints) {
    const plain =
      /^(user|core|init|pull|push|branch)\.[\w.]+$/.test(key?.text ?? "") &&
      call.args.length === (found.has("--get") ? 2 : 1);
    if (plain && key?.known && !SECRET_WORD.test(key.text)) checkRepository(call, "config");
    else say(call, "medium", "Prints git's settings");
  } else if (found.has("--global --system")) say(call, "high", "Changes git's settings for every repository");
  else if (/^(user\.(name|email)|pull\.\w+|push\.\w+|core\.(autocrlf|filemode|ignorecase))$/i.test(key?.text ?? "")) {
    say(call, "medium", `Sets ${key?.text} for this repository`);
  } else say(call, "high", `Sets ${key?.text ?? "values"} in .git/config, which decides what git runs`);
  if (!prints) touchConfig(call);
  for (const file of value ? found.values("-f --file") : []) write(call, file);
  if (key && value) runSetting(call, key.text, value);
}

function runSetting(call: Call, key: string, value: Arg): void {
  if (GIT_COMMAND_SETTING.test(key)) call.script(reworded(value, value.text.replace(/^!/, "")));
}

/** The commands that some of git's own commands are given to run. */
function rateInner(call: Call, command: string): void {
  const [first, ...rest] = call.args;
  if (command === "bisect" && first?.text === "run") call.run(rest);
  if (command === "submodule" && first?.text === "foreach")
    call.script(joined(rest.filter(({ text }) => text !== "--recursive")));
  if (/^(rebase|difftool)$/.test(command)) options(call, "-x! --exec! --extcmd!");
  if (/^(clone|fetch|pull|ls-remote)$/.test(command)) options(call, "--upload-pack!");
  if (/^(archive|format-patch)$/.test(command)) options(call, "-o> --output>");
  const [, folder] = command === "clone" ? options(call, "-bo= --branch= --depth= --filter=").operands : [];
  if (folder) write(call, folder, "Clones into");
  const [root] = command === "init" ? options(call, "-b= --initial-branch= --template=").operands : [];
  if (root) write(call, root, "Makes a repository in");
}

export const git: Program = (outer) => {
  const spec = "-P -Cc= --no-pager --no-optional-locks --version --git-dir= --work-tree= --namespace=";
  const global = options(outer, spec, { stop: true });
  const [verb, ...args] = global.operands;
  let { cwd } = outer.state;
  for (const folder of global.values("-C")) {
    look({ ...outer, state: { ...outer.state, cwd } }, folder);
    cwd = folder.known && !folder.below ? outer.assessment.places.resolve(folder.text, cwd) : undefined;
  }
  const call = { ...outer, args, state: { ...outer.state, cwd } };
  if (global.strange.length > 0 || global.has("--git-dir --work-tree --namespace"))
    say(call, "medium", "Gives git a word whose effect is not known");
  for (const setting of global.values("-c")) {
    const [, key = "", value = ""] = /^([^=]*)=?(.*)$/s.exec(setting.text) ?? [];
    if (!/^(color\.\w+=\w+|core\.quotepath=\w+|core\.pager=cat)$/i.test(setting.text))
      say(call, "medium", `Overrides git's setting ${key}`, setting);
    runSetting(call, key, reworded(setting, value));
  }
  if (!verb) return;
  const reader = GIT_READERS.get(verb.text);
  if (verb.text === "config") rateConfig(call);
  else if (!reader || !rateReading(call, verb.text, reader)) {
    const outside = cwd !== undefined && outer.assessment.places.zone(cwd) === "outside";
    if (outside && !/^(clone|fetch|ls-remote|help|init)$/.test(verb.text)) {
      say(call, "high", "Changes a repository outside the workspace");
      touchBelow(call, literal("."));
    }
    if (verb.text === "clean") touchIgnored(call);
    if (!rateVerbs(call, GIT, global.operands)) rateUnknown({ ...call, args: global.operands });
    if (verb.text === "remote" && args.some(({ text }) => /^(add|set-url)$/.test(text))) touchConfig(call);
    rateInner(call, verb.text);
  }
  outer.output = call.output;
};
