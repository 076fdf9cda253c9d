// Runs inside the namespaces: `sweep.ts PREFIX [FILTER]`. specs/spec-47-sweep has the method.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { ownerClient } from "@compa/client/node";
import { SCREENS } from "../../apps/mobile-expo/src/navigation.ts";
import { scriptedServer } from "../../e2e/support/model-script.mjs";
import { Rig } from "../rig.ts";
import { CALLS } from "./calls.ts";
import { COMMANDS } from "./commands.ts";
import { allCalls, allCommands, lacking } from "./coverage.ts";
import { type Outside, Scene } from "./scene.ts";
import { closeBrowser, SCREEN_RUNS } from "./screens.ts";
import { formatResults, measure, type Result, type Table } from "./timing.ts";

const [prefix = "", pattern = ""] = process.argv.slice(2);
const filter = new RegExp(pattern, "i");

function fail(text: string): void {
  console.error(text);
  process.exitCode = 1;
}

async function listen(server: Server): Promise<string> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

async function startOutside(rig: Rig): Promise<Outside> {
  symlinkSync(prefix, rig.prefix);
  const issued = execFileSync(process.execPath, [rig.compa, "relay", "token", "--json"], { env: rig.env });
  return {
    modelUrl: await listen(scriptedServer([], () => {})),
    ntfyUrl: await listen(createServer((request, response) => request.resume().on("end", () => response.end("{}")))),
    relay: { url: `http://127.0.0.1:${(await rig.startRelay()).port}`, token: JSON.parse(`${issued}`).token },
  };
}

function chosen(kind: string, table: Table): [string, Table[string]][] {
  return Object.entries(table).filter(([name]) => filter.test(`${kind} ${name}`));
}

async function sweep(kind: string, table: Table, scenes: readonly [Scene, Scene]): Promise<void> {
  const results: Result[] = [];
  const reasons: string[] = [];
  for (const [name, run] of chosen(kind, table)) {
    if (typeof run === "string") reasons.push(`\nNot timed: ${name}. ${run}`);
    else
      await measure(name, run, scenes).then(
        (result) => results.push(result),
        (error) => fail(`${kind} ${name} failed: ${error}`),
      );
  }
  if (results.length > 0) console.log(formatResults(kind, results));
  if (reasons.length > 0) console.log(reasons.join(""));
}

const TABLES = { Screen: SCREEN_RUNS, Call: CALLS, Command: COMMANDS };
if (Object.entries(TABLES).every(([kind, table]) => chosen(kind, table).length === 0)) {
  throw new Error(`No row matches "${pattern}". Try "call", "command rules" or "screen diff".`);
}
const rigs = [new Rig()] as [Rig, ...Rig[]];
try {
  const outside = await startOutside(rigs[0]);
  const scenes = [new Scene(prefix, 1, outside), new Scene(prefix, 10, outside)] as const;
  rigs.push(...scenes.map(({ rig }) => rig));
  await Promise.all(scenes.map((scene) => scene.fill()));
  const commands = pattern ? [] : await allCommands(scenes[0]);
  for (const name of [
    ...lacking(CALLS, allCalls()),
    ...lacking(SCREEN_RUNS, SCREENS),
    ...lacking(COMMANDS, commands),
  ]) {
    fail(`"${name}" has no row in bench/sweep. Add one, or the reason why it cannot be timed.`);
  }
  for (const [kind, table] of Object.entries(TABLES)) {
    await sweep(kind, table, scenes);
    await closeBrowser();
  }
} finally {
  // A bridge that a command has started is no child of its rig, and would write into a folder that is being deleted.
  await Promise.allSettled(rigs.map(({ home }) => ownerClient(home).bridge.stop({})));
  for (const rig of rigs) rig.remove();
}
// The namespace ends with this process, and all that is left in it.
process.exit();
