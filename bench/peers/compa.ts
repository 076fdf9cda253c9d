// Ours, in a driven session, with a device that is paired through the tunnel.
import type { ChildProcess } from "node:child_process";
import { randomUUID } from "node:crypto";
import { ownerClient } from "@compa/client/node";
import { DrivenService } from "@compa/proto/driven";
import { SessionService, SessionState } from "@compa/proto/session";
import { firstLoadRow } from "../footprint.ts";
import { type Rig, type Server, stop } from "../rig.ts";
import { AGENT, type Contender, until, type Watched } from "./contender.ts";

export class Compa implements Contender {
  readonly prefix: string;
  readonly #rig: Rig;
  #running: Server | undefined;

  constructor(rig: Rig) {
    this.prefix = rig.prefix;
    this.#rig = rig;
  }

  get #bridge(): Server {
    if (!this.#running) throw new Error("Start the bridge first.");
    return this.#running;
  }

  async start(): Promise<void> {
    this.#running = await this.#rig.startBridge();
    await this.#rig.status();
  }

  async getReady(): Promise<ChildProcess[]> {
    return [this.#bridge.child];
  }

  async firstLoadKilobytes(): Promise<number> {
    return (await firstLoadRow(this.#rig, this.#bridge)).ours;
  }

  async openSession(workspace: string): Promise<Watched> {
    const device = await this.#rig.allowEverything();
    const command = AGENT.map((word) => `'${word}'`).join(" ");
    const opening = { key: randomUUID(), workspace, command, prompt: "0" };
    const { session } = await ownerClient(this.#rig.home).driven.startSession(opening);
    const state = () => device.view.sessions.list.find(({ id }) => id === session)?.state;
    await until("our session", async () => state() === SessionState.DONE);
    let onTitle = (_title: string): void => {};
    device.watchTimeline(session, ({ items }) => {
      const kind = items.at(-1)?.kind;
      if (kind?.case === "tool") onTitle(kind.value.title);
    });
    return {
      prompt: async (text) =>
        void (await device.call(SessionService.method.sendFollowUp, { session, text, key: randomUUID() })),
      sees: (title) => new Promise((resolve) => (onTitle = (last) => last.startsWith(title) && resolve())),
      end: async () => {
        await device.call(DrivenService.method.stopSession, { session });
        device.close();
      },
    };
  }

  stop(): Promise<void> {
    return stop(this.#bridge);
  }
}
