import { setTimeout as sleep } from "node:timers/promises";
import { timed } from "../../bench/measure.ts";
import type { Fault } from "../faults.ts";
import { upTo } from "../waiting.ts";

const AUDIT_EVERY = 50;

export const kills: Fault = async (scene, size) => {
  const { computer } = scene;
  await scene.begin();
  let startMs = 100;
  let early = 0;
  for (let kill = 1; kill <= size.kills; kill++) {
    await sleep(upTo(600));
    await computer.stop("SIGKILL");
    if (kill % AUDIT_EVERY === 0) await scene.audit();
    // Some fall in the start, where the log is recovered, and before any asker is back.
    while (kill < size.kills && Math.random() < 0.2) {
      void computer.tryStart();
      await sleep(upTo(1.5 * startMs));
      await computer.stop("SIGKILL");
      kill++;
      early++;
    }
    startMs = await timed(() => computer.start());
    scene.wakePhones();
    await scene.flows(1);
  }
  return `${size.kills} kills, ${early} of them in or just after the start.`;
};
