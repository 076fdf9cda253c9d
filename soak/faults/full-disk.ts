import { deepEqual, equal, match, throws } from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { setAsideNotes } from "@compa/local/set-aside";
import { asScript } from "../askers.ts";
import type { Fault } from "../faults.ts";
import { until } from "../waiting.ts";

const MEGABYTES = 24;

export const fullDisk: Fault = async (scene, { holdMs }) => {
  const { computer } = scene;
  const { dir } = computer.home;
  mkdirSync(dir);
  execFileSync("mount", ["-t", "tmpfs", "-o", `size=${MEGABYTES}m,mode=0700`, "tmpfs", dir]);
  const filler = join(dir, "filler");
  await scene.begin();

  /** The log has room of its own, which is used up first. Returns once a phone has been told. */
  async function fill(): Promise<void> {
    await scene.leavePending();
    throws(() => appendFileSync(filler, Buffer.alloc(MEGABYTES * 2 ** 20)), /ENOSPC/);
    await until("a request was turned away", async () => {
      const { account, done } = scene.ask(asScript);
      await until(
        "a request was stored or turned away",
        () => account.accepted || !scene.ledger.waiting.includes(account),
      );
      return !account.accepted && done.then(() => true);
    });
    for (const phone of scene.phones) phone.lastError = "";
    scene.setAnswering(true);
    await until("the phones were told of the disk", () =>
      scene.phones.every(({ lastError }) => /disk/.test(lastError)),
    );
  }

  await fill();
  const refused = await computer.run("ask", "--command", "ls");
  equal(refused.code, 2);
  match(refused.stderr, /disk is full/);
  await sleep(holdMs);
  rmSync(filler);
  await scene.flows();
  await scene.audit();

  await fill();
  await computer.stop("SIGKILL");
  const complaint = await computer.tryStart();
  if (complaint) match(complaint, /disk/);
  await sleep(holdMs);
  rmSync(filler);
  if (complaint) await computer.start();
  await scene.flows();
  deepEqual(setAsideNotes(computer.home), []);
  return `Phones were told: "${scene.phones[0].lastError}" After a kill the bridge ${complaint ? "said so too" : "started"}.`;
};
