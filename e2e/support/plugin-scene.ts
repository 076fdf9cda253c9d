import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ownerClient } from "@compa/client/node";
import { findHome } from "@compa/local/home";
import { expect } from "vitest";
import { newComputer } from "./computer.ts";

/** A computer with a bridge and a small repository, and what the bridge knows of its one session. */
export async function pluginScene() {
  const computer = newComputer();
  execFileSync("git", ["init", "--quiet"], { cwd: computer.workspace, env: computer.env });
  writeFileSync(join(computer.workspace, "README.md"), "hello\n");
  let bridge = await computer.startBridge();
  const owner = ownerClient(findHome(join(computer.home, ".compa")));

  async function sessions() {
    for await (const first of owner.sessions.watchSessions({})) return first.sessions;
  }
  const session = async () => (await sessions())[0];
  const status = async ({ id }) => (await owner.inbox.getRequest({ id })).request.status;

  return {
    computer,
    sessions,
    session,
    status,
    exists: (file) => existsSync(join(computer.workspace, file)),
    connect: async (...args) => expect((await computer.compa("connect", ...args)).code).toBe(0),
    items: async () => (await owner.sessions.listItems({ session: (await session()).id })).items,
    send: async (text) =>
      owner.sessions.sendFollowUp({ session: (await session()).id, text, key: crypto.randomUUID() }),
    interrupt: async () => owner.sessions.interrupt({ session: (await session()).id }),
    /** Waits for the one pending request. */
    async request() {
      const [{ id }] = await computer.inbox(1);
      return (await owner.inbox.getRequest({ id })).request;
    },
    /** Answers, and waits until the agent has taken the answer. */
    async answer(request, optionId, more = {}) {
      await owner.inbox.answer({ requestId: request.id, digest: request.digest, optionId, ...more });
      await expect.poll(() => status(request)).toMatchObject({ delivered: true });
    },
    async killAndRestartBridge() {
      bridge.child.kill("SIGKILL");
      await bridge.done;
      bridge = await computer.startBridge();
    },
  };
}

/** An item's kind and its title or text, as one line. */
export function gist({ kind, text, subagent }) {
  const words = kind.value.title || kind.value.items?.map((todo) => todo.text).join(", ") || text;
  return `${subagent ? "sub " : ""}${kind.case}: ${words}`;
}
