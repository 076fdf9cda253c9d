import { renameSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { timed } from "../../bench/measure.ts";
import { asScript } from "../askers.ts";
import type { Fault } from "../faults.ts";
import { until } from "../waiting.ts";

const HOUR_MS = 3600_000;
const CLOCK = join(import.meta.dirname, "../clock.cjs");

function setClock(offsetMs: number): void {
  const file = join(homedir(), "clock-offset");
  writeFileSync(`${file}.new`, String(offsetMs));
  renameSync(`${file}.new`, file);
}

export const sleepAndWake: Fault = async (scene, { holdMs }) => {
  const { computer, ledger } = scene;
  setClock(0);
  await import(CLOCK);
  process.env.NODE_OPTIONS = `--require "${CLOCK}"`;
  await scene.begin();

  /** Returns how long after waking the answers flowed again. */
  async function sleepUntil(offsetMs: number, meanwhile?: () => void): Promise<number> {
    process.kill(computer.pid, "SIGSTOP");
    meanwhile?.();
    scene.setAnswering(true);
    await sleep(holdMs);
    setClock(offsetMs);
    process.kill(computer.pid, "SIGCONT");
    return timed(() => scene.flows());
  }

  // A night: most requests still wait, but a tap on one whose time ran out in the sleep must not count.
  const brief = await scene.leavePending((_, account) => asScript(computer, account, { timeoutSeconds: 3600 }));
  await scene.leavePending();
  const wakings = [await sleepUntil(8 * HOUR_MS, () => (brief.overdue = true))];
  await until("the overdue request had ended", () => !ledger.waiting.includes(brief));
  await scene.audit();

  // The clock is put back, as when it was wrong.
  await scene.leavePending();
  wakings.push(await sleepUntil(7 * HOUR_MS));
  return `Answers flowed ${wakings.map(Math.round).join(" and ")} ms after waking 8 hours later and 1 hour earlier.`;
};
