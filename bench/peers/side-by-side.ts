// Gives ours, the peer and the floor the same work, in turns. Its arguments are the two install prefixes.
import { mkdirSync, symlinkSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startFeedFloor, UPDATES } from "../feed.ts";
import { floorStarts, megabytesOnDisk, megabytesResident, SETTLE_MS } from "../footprint.ts";
import { formatAmount, percentile, type Row, timed } from "../measure.ts";
import { floorTrips } from "../requests.ts";
import { Rig } from "../rig.ts";
import { Compa } from "./compa.ts";
import { type Contender, until } from "./contender.ts";
import { HAPI, Hapi } from "./hapi.ts";

const STARTS = 9;
const FEEDS = 3;
const ASKS = 500;
/** The peer sends all of a session's settled requests with each new one, so short sessions are kinder to it. */
const SHORT = 100;

type Figures = Record<"ours" | "peer" | "floor", number>;

/** Half of the peer's figure; or, where that is within twice the floor, half of its cost above the floor. */
function print(name: string, unit: Row["unit"], { ours, peer, floor }: Figures): void {
  const goal = peer / 2 < 2 * floor ? floor + (peer - floor) / 2 : peer / 2;
  const amounts = [ours, peer, floor, goal].map((value) => (value ? formatAmount(value, unit) : ""));
  console.log(`| ${[name, ...amounts, ours <= goal ? "met" : "MISSED"].join(" | ")} |`);
  if (ours > goal) process.exitCode = 1;
}

if (Object.keys(networkInterfaces()).join() !== "lo") throw new Error('Run "npm run bench -- --peers".');
const [ourPrefix = "", peerPrefix = ""] = process.argv.slice(2);
const rig = new Rig();
symlinkSync(ourPrefix, rig.prefix);
const [workspace, peerHome] = [join(rig.folder, "shop"), join(rig.folder, "peer-home")];
for (const folder of [workspace, peerHome]) mkdirSync(folder);
const [compa, hapi] = [new Compa(rig), new Hapi(peerPrefix, peerHome)];

async function inTurns(
  turns: number,
  measure: (contender: Contender) => Promise<number | number[]>,
  floor: () => Promise<number | number[]> = async () => 0,
): Promise<(share?: number) => Figures> {
  const [ours, peer, bare]: (number | number[])[][] = [[], [], []];
  for (let turn = 0; turn < turns; turn++) {
    ours.push(await measure(compa));
    peer.push(await measure(hapi));
    bare.push(await floor());
  }
  return (share = 0.5) => ({
    ours: percentile(ours.flat(), share),
    peer: percentile(peer.flat(), share),
    floor: percentile(bare.flat(), share),
  });
}

async function startOnce(contender: Contender): Promise<number> {
  const time = await timed(() => contender.start());
  await contender.stop();
  return time;
}

async function idleMemory(contender: Contender): Promise<number> {
  await contender.start();
  const processes = await contender.getReady();
  await sleep(SETTLE_MS);
  return processes.reduce((sum, child) => sum + megabytesResident(child), 0);
}

/** As the agent timed them. */
async function roundTrips(contender: Contender, count: number): Promise<number[]> {
  const session = await contender.openSession(workspace);
  const file = join(rig.folder, `${crypto.randomUUID()}.json`);
  await session.prompt(`${count} ${file}`);
  const times: (number | null)[] = JSON.parse(await until("the answers", () => readFile(file, "utf8"), 100));
  await session.end();
  if (times.includes(null)) throw new Error("A request was not allowed.");
  return times as number[];
}

async function feedOnce(contender: Contender): Promise<number> {
  const session = await contender.openSession(workspace);
  const time = await timed(() => Promise.all([session.sees(`Call ${UPDATES} `), session.prompt(`${UPDATES}`)]));
  await session.end();
  return time;
}

try {
  console.log(`\n| Side by side | Ours | HAPI ${HAPI.version} | Floor | Goal | |\n|---|---|---|---|---|---|`);
  print("install", "MB", (await inTurns(1, async ({ prefix }) => megabytesOnDisk(prefix)))());
  // The first start of each makes its database.
  await inTurns(1, startOnce);
  print("start", "ms", (await inTurns(STARTS, startOnce, floorStarts(rig)))());
  const floor = await rig.startFloor();
  print("memory, idle", "MB", (await inTurns(1, idleMemory, async () => megabytesResident(floor.child)))());
  print("first load", "kB", (await inTurns(1, (contender) => contender.firstLoadKilobytes()))());

  const floorTrip = await floorTrips(rig, floor);
  const sessionsOf = (count: number, sessions: number) =>
    inTurns(
      sessions,
      (contender) => roundTrips(contender, count),
      async () => {
        const times: number[] = [];
        while (times.length < count) times.push(await floorTrip());
        return times;
      },
    );
  await sessionsOf(SHORT, 1);
  const [long, short] = [await sessionsOf(ASKS, 1), await sessionsOf(SHORT, ASKS / SHORT)];
  print("round trip, p50", "ms", long(0.5));
  print("round trip, p95", "ms", long(0.95));
  print(`round trip, p50 in sessions of ${SHORT}`, "ms", short(0.5));
  print(`round trip, p95 in sessions of ${SHORT}`, "ms", short(0.95));
  const feedFloor = await startFeedFloor(rig);
  print("feed, 10,000 updates", "ms", (await inTurns(FEEDS, feedOnce, feedFloor.time))());
} finally {
  rig.remove();
}
// The namespace ends with this process, and all that is left in it.
process.exit();
