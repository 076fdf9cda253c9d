import { ok } from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { nodeRuntime } from "@compa/client/node-runtime";
import { asScript } from "../askers.ts";
import { openTerminal } from "../chores.ts";
import { PORT } from "../computer.ts";
import { type Fault, WHOLE } from "../faults.ts";
import { until } from "../waiting.ts";

const PHONE_PORT = 9000;
const REASON = "x".repeat(500_000);
const GROWTH_MB = 40;

/** The phone's side of its sockets. Stalled, they stay open and are not read, as when the system suspends an app. */
async function phoneSockets() {
  const toBridge = new Set<Socket>();
  let stalled = false;
  const server = createServer((app) => {
    app.on("error", () => {});
    if (stalled) return void app.destroy();
    const socket = connect(PORT, "127.0.0.1").on("error", () => app.destroy());
    toBridge.add(socket);
    socket.pipe(app).pipe(socket);
  });
  await once(server.listen(PHONE_PORT, "127.0.0.1"), "listening");
  return {
    stall() {
      stalled = true;
      for (const socket of toBridge) socket.unpipe().pause().cork();
    },
    resume() {
      stalled = false;
      for (const socket of toBridge) socket.destroy();
    },
  };
}

export const stalledPhone: Fault = async (scene, { holdMs }) => {
  const { computer } = scene;
  await scene.begin();
  const sockets = await phoneSockets();
  const post = (posting) => nodeRuntime.post({ ...posting, url: posting.url.replace(`:${PORT}/`, `:${PHONE_PORT}/`) });
  const phone = await scene.newPhone("Stalled", undefined, { ...nodeRuntime, post });
  const terminal = await openTerminal(scene, phone, "while :; do seq 9000 12000; sleep 0.1; done");
  await terminal.shows("12000");

  /** Returns how many megabytes each phone was to read. */
  async function flood(): Promise<number> {
    let count = 0;
    for (const end = performance.now() + holdMs; performance.now() < end; count++) {
      await scene.ask((_, account) => asScript(computer, account, { reason: REASON })).done;
      await sleep(100);
    }
    return (count * REASON.length) / 1e6;
  }

  // The same work with the phone reading shows what the bridge needs anyway.
  await flood();
  const before = computer.residentMegabytes();
  sockets.stall();
  const unread = await flood();
  const growth = computer.residentMegabytes() - before;
  ok(growth < GROWTH_MB, `The bridge grew by ${growth} MB for a phone that does not read.`);
  if (holdMs >= WHOLE.holdMs) {
    await until("the bridge had dropped the link", async () => {
      const { devices } = await computer.call<{ devices: { name: string; connected?: boolean }[] }>(
        "DeviceService/ListDevices",
      );
      return !devices.find(({ name }) => name === phone.name).connected;
    });
  }

  sockets.resume();
  scene.phones.push(phone);
  await scene.leavePending();
  phone.answering = true;
  await scene.flows();
  await terminal.close();
  return `The bridge grew by ${growth.toFixed(1)} MB while ${unread} MB went unread. The phone then caught up.`;
};
