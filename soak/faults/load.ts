import { deepEqual, ok } from "node:assert/strict";
import { readdirSync, readlinkSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { commandOf, listProcesses } from "@compa/local/processes/family";
import { percentile } from "../../bench/measure.ts";
import { asScript } from "../askers.ts";
import { attachedSession, drivenSession, passingDevice } from "../chores.ts";
import type { Fault } from "../faults.ts";
import type { Scene } from "../scene.ts";
import { until } from "../waiting.ts";

const ROUND_MS = 5000;
const AUDIT_EVERY_MS = 120_000;
/** Until then caches are still filling, and the memory says nothing. */
const WARM_MINUTES = 3;
const GROWTH = 1.1;

function descriptorsOf(pid: number): string[] {
  const folder = `/proc/${pid}/fd`;
  return readdirSync(folder).flatMap((number) => {
    try {
      return readlinkSync(`${folder}/${number}`).replace(/:\[\d+\]/, "");
    } catch {
      // It was closed meanwhile.
      return [];
    }
  });
}

function round(scene: Scene): Promise<unknown> {
  return Promise.all([attachedSession, drivenSession, passingDevice].map((chore) => chore(scene)));
}

export const load: Fault = async (scene, { minutes }) => {
  const { computer } = scene;
  const processes = async (): Promise<number[]> => (await listProcesses()).map(({ pid }) => pid);
  await computer.start();
  // The namespace holds nothing but this fault, so any other process is a leak.
  const permanent = await processes();
  let others: string[] = [];
  /** With no phone linked, since how many connections one keeps varies. */
  async function comeToRest(): Promise<void> {
    await scene.settle();
    for (const phone of scene.phones) phone.close();
    await until(
      () => `these processes had ended: ${others.join("; ")}`,
      async () => {
        others = await Promise.all(
          (await listProcesses()).filter(({ pid }) => !permanent.includes(pid)).map(commandOf),
        );
        return others.length === 0;
      },
    );
    // The bridge's two listeners, and its stdout and stderr, are all that is left.
    await until(
      () => `the bridge had closed its sockets: ${descriptorsOf(computer.pid)}`,
      () => descriptorsOf(computer.pid).filter((target) => target === "socket").length <= 4,
    );
  }
  async function setOut(): Promise<void> {
    await scene.pairPhones();
    await scene.resume();
  }

  // Whatever is opened once, at its first use, is open after this.
  await setOut();
  await Promise.all([round(scene), scene.ask(asScript, "rm -r").done]);
  await comeToRest();
  const before = descriptorsOf(computer.pid);

  await setOut();
  const memory: number[] = [];
  let auditedAt = performance.now();
  for (const end = auditedAt + minutes * 60_000; performance.now() < end; ) {
    await Promise.all([round(scene), sleep(Math.min(ROUND_MS, end - performance.now()))]);
    memory.push(computer.residentMegabytes());
    if (performance.now() - auditedAt < AUDIT_EVERY_MS) continue;
    await scene.audit();
    auditedAt = performance.now();
    console.error(`${memory.length} rounds, ${scene.ledger.answers} answers, ${Math.round(memory.at(-1))} MB`);
  }
  await comeToRest();
  await until(
    () =>
      `the bridge had no more than these descriptors: ${before.sort()}\nIt has: ${descriptorsOf(computer.pid).sort()}`,
    () => descriptorsOf(computer.pid).length <= before.length,
  );
  deepEqual(computer.lastErrors(), []);

  const quarters = [0, 1, 2, 3].map((quarter) =>
    percentile(memory.slice((quarter * memory.length) / 4, Math.ceil(((quarter + 1) * memory.length) / 4)), 0.5),
  );
  const sizes = `Median memory by quarter: ${quarters.map(Math.round).join(", ")} MB`;
  if (minutes >= WARM_MINUTES) ok(quarters[3] <= GROWTH * quarters[1], `The bridge grows. ${sizes}.`);
  return [
    `${memory.length} rounds of a timeline, a driven session, a passing device and two terminals.`,
    `${sizes}${minutes < WARM_MINUTES ? ", in too short a run to judge" : ""}.`,
    `Descriptors: ${before.length} before, ${descriptorsOf(computer.pid).length} after. No process is left.`,
  ].join("\n");
};
