import { ok } from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { timed } from "../../bench/measure.ts";
import type { Fault } from "../faults.ts";
import type { Account } from "../ledger.ts";
import type { Phone } from "../phone.ts";
import { inTime, upTo } from "../waiting.ts";

const AUDIT_EVERY = 50;
/** About what it takes to store an answer and tell of it. */
const ANSWERING_MS = 4;
/** So that a short run does not fail by chance. */
const JUDGED_FROM_KILLS = 50;

/** Resolves within moments of the next tap, and says whether that has had no reply yet. */
async function duringTap(phones: Phone[]): Promise<boolean> {
  let isInFlight = true;
  await new Promise<void>((resolve) => {
    for (const phone of phones) {
      phone.onTap = (replied) => {
        for (const each of phones) each.onTap = undefined;
        void replied.then(() => (isInFlight = false));
        resolve();
      };
    }
  });
  await sleep(upTo(ANSWERING_MS));
  return isInFlight;
}

export const kills: Fault = async (scene, size) => {
  const { computer, ledger } = scene;
  await scene.begin();
  const survivors = new Set<Account>();
  let startMs = 100;
  let [early, underRequests, underTaps] = [0, 0, 0];
  for (let kill = 1, round = 0; kill <= size.kills; kill++, round++) {
    ledger.isSound = true;
    await sleep(upTo(600));
    // A kill at a random time seldom meets an answer on its way.
    if (round % 2 === 0 && (await inTime("a phone was tapped", duringTap(scene.phones)))) underTaps++;
    const waiting = ledger.strike();
    await computer.stop("SIGKILL");
    for (const account of waiting) survivors.add(account);
    if (waiting.length > 0) underRequests++;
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
  const report = [
    `${size.kills} kills: ${early} in or just after the start, ${underRequests} while requests waited,`,
    `${underTaps} between a tap and its reply. ${survivors.size} requests were waiting at a kill.`,
  ].join(" ");
  const hitHome = underRequests >= size.kills / 4 && underTaps >= size.kills / 20;
  ok(hitHome || size.kills < JUDGED_FROM_KILLS, `Too few kills met any work to show anything. ${report}`);
  return report;
};
