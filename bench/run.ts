// `npm run bench`: measures the installed package against the least that Node could do. docs/performance.md explains.
import { cpus } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { agentRows } from "./agent.ts";
import { runApart } from "./apart.ts";
import { checkpointRow } from "./checkpoint.ts";
import { diffRow } from "./diff.ts";
import { diffScreenRow } from "./diff-screen.ts";
import { extensionRows } from "./extension.ts";
import { feedRow, reconnectRow } from "./feed.ts";
import { firstLoadRow, installRow, memoryRow, startRow } from "./footprint.ts";
import { indexRow } from "./index.ts";
import { formatRow, isMet, type Row } from "./measure.ts";
import { runBesidePeers } from "./peers/run.ts";
import { relayLoadRow, relayRows } from "./relay.ts";
import { askOnce, hookRow, roundTripRows } from "./requests.ts";
import { Rig, stop } from "./rig.ts";
import { riskRow } from "./risk.ts";
import { searchRow } from "./search.ts";

const ENTRIES = 100_000;
const ENTRIES_PER_REQUEST = 3;
const ASKERS = 4;

function print(...rows: Row[]): void {
  for (const row of rows) console.log(formatRow(row));
  if (!rows.every(isMet)) process.exitCode = 1;
}

async function fillJournal(rig: Rig): Promise<void> {
  let left = ENTRIES / ENTRIES_PER_REQUEST;
  const asker = async (): Promise<void> => {
    while (left-- > 0) await askOnce(rig);
  };
  await Promise.all(Array.from({ length: ASKERS }, asker));
}

async function budgetRows(rig: Rig): Promise<void> {
  console.log("| Row | Ours | Floor | Ratio | Budget | |\n|---|---|---|---|---|---|");
  print(installRow(rig));
  print(await riskRow(rig));
  print(...(await agentRows(rig)));

  const bridge = await rig.startBridge();
  const floor = await rig.startFloor();
  await rig.status();
  const idle = await memoryRow("memory, idle", bridge, floor, 1.7);
  print(idle);
  print(await firstLoadRow(rig, bridge));

  const device = await rig.allowEverything();
  print(await hookRow(rig, true));
  print(...(await roundTripRows(rig, floor)));
  await fillJournal(rig);
  print({ ...(await memoryRow("memory, after 100,000 entries", bridge, floor, 2.5)), floor: idle.floor });
  device.close();
  print(await feedRow(rig), await reconnectRow(rig));
  const large = join(rig.folder, "large");
  print(await checkpointRow(rig, large), await searchRow(rig, large), await indexRow(rig, large));
  print(await diffRow(rig), await diffScreenRow(rig));
  await Promise.all([stop(bridge), stop(floor)]);

  print(await hookRow(rig, false));
  print(await startRow(rig));
  print(...(await relayRows(rig)), await relayLoadRow(rig));
  print(...(await extensionRows(rig)));
}

const { values, positionals } = parseArgs({
  options: { peers: { type: "boolean" }, all: { type: "boolean" } },
  allowPositionals: true,
});
const filter = positionals.join(" ");
if (filter && !values.all) throw new Error('A filter is for the sweep, as in "npm run bench -- --all command rules".');
const rig = new Rig();
try {
  rig.install();
  console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}\n`);
  if (!filter) await budgetRows(rig);
  if (values.peers && !runBesidePeers(rig)) process.exitCode = 1;
  if (values.all && !runApart(rig, join(import.meta.dirname, "sweep/sweep.ts"), rig.prefix, filter))
    process.exitCode = 1;
} finally {
  rig.remove();
}
