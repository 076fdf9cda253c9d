import { type Arg, byName, type Call, literal, type Program, reworded, say } from "../call.ts";
import { empty, remove, write } from "../files/change.ts";
import { baseName } from "../files/places.ts";
import { look, read } from "../files/read.ts";
import { target } from "../files/target.ts";
import { SECRET_WORD } from "../tables/paths.ts";
import { send } from "./network.ts";
import { options } from "./options.ts";

const RECURSIVE = "-r -R --recursive";

const rm: Program = (call) => {
  const found = options(call, "--recursive");
  if (found.has("--no-preserve-root")) say(call, "critical", "Switches off the guard against deleting everything");
  for (const file of found.operands)
    remove(call, file, { deep: found.has(RECURSIVE) || /^(rimraf|del-cli)$/.test(call.name) });
};

function destroys(verb: string, spec: string): Program {
  return (call) => {
    for (const file of options(call, spec).operands) remove(call, file, { deep: true, verb });
  };
}

function writes(verb: string, spec = ""): Program {
  return (call) => {
    for (const file of options(call, spec).operands) write(call, file, verb);
  };
}

const tee: Program = (call) => {
  const { assessment, input } = call;
  for (const file of options(call, "").operands) {
    const path = write(call, file);
    if (path) assessment.written.set(path, { text: input.content?.text, downloaded: assessment.seen.has("download") });
  }
  call.output = input;
};

function hostOf({ text }: Arg): string | undefined {
  return /^(?:[\w.-]+@)?([\w.-]{2,}):/.exec(text)?.[1];
}

/** Where a source lands: in the destination if that is a folder. */
function landing(call: Call, source: Arg, destination: Arg): Arg {
  const path = target(call, destination)?.path;
  const isFolder = destination.text.endsWith("/") || (path && call.assessment.facts.isFolder(path));
  return isFolder ? reworded(destination, `${destination.text}/${baseName(source.text)}`) : destination;
}

const COPY_OPTIONS: Record<string, string> = {
  rsync: "-e! -f= --rsh! --exclude= --include= --filter= --exclude-from= --delete --remove-source-files --dry-run",
  scp: "-iPoFJlc= -S!",
  install: "-mogt= --target-directory=",
};

const copy: Program = (call) => {
  const { name, assessment } = call;
  const found = options(call, COPY_OPTIONS[name] ?? "-tS= --target-directory=");
  const sources = [...found.operands];
  const destination =
    found.values("-t --target-directory")[0] ?? (name === "ln" && sources.length === 1 ? literal(".") : sources.pop());
  if (!destination || (name === "rsync" && found.has("-n --dry-run"))) return;
  const remote = /^(scp|rsync)$/.test(name) ? hostOf : () => undefined;
  const host = remote(destination);
  for (const source of sources) {
    if (remote(source)) assessment.seen.add("download");
    else if (name === "mv") move(call, source, destination);
    else if (name === "ln" && !target(call, source)?.secret) look(call, source);
    else read(call, source, found.has(`${RECURSIVE} -a`) ? {} : undefined);
    if (host) continue;
    if (source.text === "/dev/null" && name === "cp") remove(call, destination, { deep: true, verb: "Empties" });
    const path = write(call, landing(call, source, destination));
    const earlier = assessment.written.get(assessment.places.resolve(source.text, call.state.cwd) ?? "");
    if (path && earlier) assessment.written.set(path, earlier);
  }
  if (sources.length === 0) write(call, destination);
  if (host) send(call, host);
  else if (call.args.some(({ text }) => text.startsWith("--delete")))
    remove(call, destination, { deep: true, verb: "Deletes files in" });
};

function move(call: Call, source: Arg, destination: Arg): void {
  const from = target(call, source, { followLast: false });
  const isWide = from?.path && call.assessment.places.isWide(from.path);
  if (isWide || destination.text === "/dev/null") remove(call, source, { deep: true, verb: "Moves away" });
  else write(call, source, "Moves");
  if (from?.secret && target(call, destination)?.zone !== "workspace") read(call, source);
}

const changeAccess: Program = (call) => {
  const found = options(call, "--recursive");
  const takesAway = call.args.find(({ text }) => /^-[rwx]+$/.test(text));
  const [mode, ...files] = takesAway ? [takesAway, ...found.operands] : found.operands;
  const deep = found.has("-R --recursive");
  const text = call.name === "chmod" ? (mode?.text ?? "") : "";
  if (/^[2-7]\d{3}$|\+\w*s/.test(text)) say(call, "high", "Lets a program run as its owner", mode);
  if (deep && /^0?(777|666|000)$|^[ao]\+r?w/.test(text))
    say(call, "high", "Opens or closes a whole folder to everyone", mode);
  for (const file of files) write(call, file, "Changes who may use", { deep });
};

const dd: Program = (call) => {
  for (const arg of call.args) {
    const file = reworded(arg, arg.text.slice(3).replace(/^~/, call.assessment.facts.home));
    if (arg.text.startsWith("if=")) read(call, file);
    if (!arg.text.startsWith("of=")) continue;
    write(call, file, "Overwrites");
    empty(call, file);
  }
};

function unpack(call: Call, folder: Arg): void {
  write(call, folder, "Unpacks files into");
  if (call.assessment.seen.has("download")) call.assessment.seen.add("unpacked download");
}

const tar: Program = (call) => {
  const args = call.args.map((arg, index) =>
    index === 0 && /^\w/.test(arg.text) ? reworded(arg, `-${arg.text}`) : arg,
  );
  const spec =
    "-fC= -TX< -IF! --file= --directory= --exclude= --to-command! --use-compress-program! --checkpoint-action= --create --extract --list --remove-files";
  const found = options(call, spec, { args });
  const archives = found.values("-f --file").filter(({ text }) => text !== "-");
  const [folder] = found.values("-C --directory");
  for (const action of found.values("--checkpoint-action"))
    call.script(reworded(action, action.text.replace("exec=", "")));
  if (found.has("-x --extract")) unpack(call, folder ?? literal("."));
  if (found.has("-x --extract") && found.has("-P --absolute-names"))
    say(call, "high", "Unpacks files to wherever the archive says");
  if (!found.has("-c -r -u --create")) {
    for (const archive of archives) read(call, archive);
    return;
  }
  for (const archive of archives) write(call, archive);
  for (const file of found.operands) {
    const source = folder && !file.text.startsWith("/") ? reworded(file, `${folder.text}/${file.text}`) : file;
    read(call, source, {});
    if (found.has("--remove-files")) remove(call, source, { deep: true });
  }
};

const zip: Program = (call) => {
  const end = call.args.findIndex(({ text }) => text === "-x");
  const found = options(call, "-P=", { args: end < 0 ? call.args : call.args.slice(0, end) });
  const [archive, ...files] = found.operands;
  if (archive) write(call, archive);
  for (const file of files) read(call, file, {});
  for (const file of found.has("-m") ? files : []) remove(call, file, { deep: true });
};

const unzip: Program = (call) => {
  const found = options(call, "-d=");
  if (!found.has("-l -t -p")) unpack(call, found.values("-d")[0] ?? literal("."));
};

const mktemp: Program = (call) => {
  if (call.args.every(({ text }) => /^(-[dqt]+|(\/tmp\/)?[\w.-]+)$/.test(text))) {
    call.output = { content: literal(`${call.assessment.facts.temp[0]}/tmp.XXXXXX`) };
  }
};

const view: Program = (call) => {
  const { operands } = options(call, "-o>");
  const seeksSecrets = operands.some(({ text }) => SECRET_WORD.test(text));
  for (const file of operands.slice(/^(ag|ack|zgrep|yq)$/.test(call.name) ? 1 : 0))
    read(call, file, /^(ag|ack)$/.test(call.name) ? { seeksSecrets } : undefined);
};

export const FILE_PROGRAMS = byName<Program>({
  "rm unlink rimraf trash del-cli": rm,
  "shred srm wipe": destroys("Destroys", "-ns="),
  truncate: destroys("Cuts short", "-sr= --size="),
  mkdir: writes("Makes the folder", "-m="),
  rmdir: writes("Removes the empty folder"),
  touch: writes("Touches", "-dtr="),
  "gzip gunzip bzip2 bunzip2 xz unxz zstd dos2unix unix2dos sponge mkfifo patch": writes("Rewrites", "-pi="),
  "vi vim nvim nano emacs ed ex": writes("Edits", "-c="),
  tee,
  "cp mv ln install rsync scp ditto": copy,
  "chmod chown chgrp chattr setfacl": changeAccess,
  "tar bsdtar gtar": tar,
  "less more bat batcat zcat zless zgrep ag ack yq xmllint iconv split shuf pr look base32 gpg pbcopy xclip": view,
  ...{ dd, zip, unzip, mktemp },
});
