import { deepEqual, equal, match, ok } from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import {
  chmodSync,
  closeSync,
  existsSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeSync,
} from "node:fs";
import { basename, join } from "node:path";
import { setAsideNotes } from "@compa/local/set-aside";
import { asScript } from "../askers.ts";
import type { Computer } from "../computer.ts";
import type { Fault } from "../faults.ts";
import type { Scene } from "../scene.ts";
import { until } from "../waiting.ts";

const PAGE = 4096;
const GARBAGE = Buffer.alloc(PAGE, "garbage ");
const MERGE_LOG = "PRAGMA wal_checkpoint(TRUNCATE)";

/** Another program, which then crashes: what it wrote stays in the log. Returns the last statement's first value. */
function sql(file: string, ...statements: string[]): number {
  const script = `import os, sqlite3, sys
database = sqlite3.connect(sys.argv[1], isolation_level=None)
print(([database.execute(one).fetchone() for one in sys.argv[2:]][-1] or [0])[0], flush=True)
os._exit(0)`;
  return Number(execFileSync("python3", ["-c", script, file, ...statements], { encoding: "utf8" }));
}

function spoil(file: string, page: number): void {
  const descriptor = openSync(file, "r+");
  writeSync(descriptor, GARBAGE, 0, PAGE, page * PAGE);
  closeSync(descriptor);
}

/** Of the database and its log. */
function hashes(file: string): string[] {
  const bytes = (path: string): Buffer | string => (existsSync(path) ? readFileSync(path) : "");
  return [file, `${file}-wal`].map((path) => createHash("sha256").update(bytes(path)).digest("hex"));
}

/** Checks that the person is told, then does what they are told to. Returns the notice. */
async function readNotice(computer: Computer, checkKept: (file: string) => void): Promise<string> {
  const { setAside, journal } = computer.home;
  const notes = setAsideNotes(computer.home);
  equal(notes.length, 1);
  ok((await computer.run("status")).stderr.includes(notes[0]), '"compa status" does not report it.');
  checkKept(join(setAside, readdirSync(setAside)[0], basename(journal)));
  rmSync(setAside, { recursive: true });
  return notes[0];
}

/** `harm` is done to a bridge that crashed. The next must keep the files as they are, and go on. */
async function startAfter(scene: Scene, harm: () => void): Promise<string> {
  const { computer } = scene;
  await computer.stop("SIGKILL");
  harm();
  const before = hashes(computer.home.journal);
  await computer.start();
  const notice = await readNotice(computer, (kept) => deepEqual(hashes(kept), before));
  if (/without:.*decisions/.test(notice)) scene.ledger.forget();
  if (notice.includes("Pair your devices again")) await scene.pairPhones();
  scene.wakePhones();
  return notice;
}

async function readOnlyDisk({ computer }: Scene): Promise<void> {
  const { dir, journal } = computer.home;
  await computer.stop();
  const before = hashes(journal);
  execFileSync("mount", ["--bind", "-o", "ro", dir, dir]);
  match(await computer.tryStart(), /folder is read-only.*exit 2/);
  execFileSync("umount", [dir]);
  deepEqual(hashes(journal), before);
  await computer.start();
}

/** In a file too large to be checked at the start, under requests that wait. */
async function damageMetLater(scene: Scene): Promise<void> {
  const { computer } = scene;
  const { journal } = computer.home;
  await computer.stop("SIGKILL");
  const padding = "INSERT INTO checkpoints VALUES (NULL, 'padding', '', '', 0, zeroblob(4000000))";
  const page = sql(journal, padding, MERGE_LOG, "SELECT rootpage - 1 FROM sqlite_schema WHERE name = 'checkpoints'");
  spoil(journal, page);
  await computer.start();
  // Its checkpoint meets the damage.
  scene.ask(asScript, "rm -r");
  await until("the damage was met", () => setAsideNotes(computer.home).length > 0);
  await scene.flows();
  const isKept = (kept: string) => deepEqual(readFileSync(kept).subarray(page * PAGE, (page + 1) * PAGE), GARBAGE);
  match(await readNotice(computer, isKept), /goes on without: checkpoints\./);
}

export const badDatabase: Fault = async (scene) => {
  const { journal } = scene.computer.home;
  await scene.begin();
  match(await startAfter(scene, () => chmodSync(journal, 0o400)), /was read-only.*a copy of all of it/);
  await scene.flows();
  await readOnlyDisk(scene);
  await scene.flows();
  await damageMetLater(scene);

  const losses: string[] = [];
  for (const share of [0.5, 0]) {
    await scene.settle();
    const notice = await startAfter(scene, () => {
      sql(journal, "VACUUM", MERGE_LOG);
      spoil(journal, Math.floor((share * statSync(journal).size) / PAGE));
    });
    match(notice, /was damaged/);
    losses.push(/without: (.*?)\./.exec(notice)?.[1] ?? "nothing");
    await scene.resume();
  }
  return `Four files were set aside and reported. Damage in the middle cost: ${losses[0]}. At the start: ${losses[1]}.`;
};

export const newerDatabase: Fault = async (scene) => {
  const { computer } = scene;
  const { journal } = computer.home;
  await scene.begin();
  await scene.leavePending();
  await computer.stop("SIGKILL");
  const version = sql(journal, "PRAGMA user_version");
  // First as a crash of that release leaves it, then as a stop does.
  for (const statement of [`PRAGMA user_version = ${version + 1}`, MERGE_LOG]) {
    sql(journal, statement);
    const before = hashes(journal);
    match(await computer.tryStart(), /written by a newer Code Compa.*exit 2/);
    match((await computer.run("log")).stderr, /written by a newer Code Compa/);
    deepEqual(hashes(journal), before);
    deepEqual(setAsideNotes(computer.home), []);
  }
  sql(journal, `PRAGMA user_version = ${version}`);
  await computer.start();
  scene.setAnswering(true);
  await scene.flows();
  return "Refused by the bridge and by the command line, with the file and its log the same byte for byte.";
};
