import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SessionState } from "@compa/proto/session";
import { expect, onTestFinished, vi } from "vitest";
import { scratchFolder, startTestBridge } from "./harness.ts";

export const PATIENTLY = { timeout: 20_000, interval: 20 };
const AGENT = join(import.meta.dirname, "driven-agent.mjs");

/** A bridge that finds the scripted agent under the name of Gemini's program, and no other agent. */
export async function drivenRig(folderName = "shop") {
  const folder = realpathSync(scratchFolder());
  const [bin, workspace] = [join(folder, "bin"), join(folder, folderName)];
  for (const made of [bin, workspace]) mkdirSync(made);
  const program = (name, script) => writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  program("gemini", `exec '${process.execPath}' '${AGENT}'`);
  const PATH = `${bin}:/usr/bin:/bin`;
  vi.stubEnv("PATH", PATH);
  vi.stubEnv("TERM", "dumb");
  onTestFinished(() => vi.unstubAllEnvs());
  const bridge = await startTestBridge();
  const { driven, sessions } = bridge.owner;

  const texts = async (id, kind) =>
    (await bridge.timeline(id)).flatMap((item) => (item.kind.case === kind ? item.text : []));
  const until = (id, facts) => expect.poll(() => bridge.session(id), PATIENTLY).toMatchObject(facts);
  const send = (session, text, more = {}) => sessions.sendFollowUp({ session, text, key: randomUUID(), ...more });
  const log = (at = workspace) => readFileSync(join(at, ".agent-log"), "utf8").trim().split("\n").map(JSON.parse);

  return {
    ...{ bridge, driven, folder, workspace, program, PATH, texts, until, send, log },
    start: async (prompt, more = {}) =>
      (await driven.startSession({ key: randomUUID(), workspace, agent: "gemini", prompt, ...more })).session,
    done: (id) => until(id, { state: SessionState.DONE }),
    /** Sends a prompt, and returns the reply to it. */
    async say(id, text, more = {}) {
      const before = (await texts(id, "reply")).length;
      await send(id, text, more);
      await expect.poll(async () => (await texts(id, "reply")).length, PATIENTLY).toBeGreaterThan(before);
      await until(id, { state: SessionState.DONE });
      return (await texts(id, "reply")).at(-1);
    },
    async cards(count) {
      await expect.poll(() => bridge.pending(), PATIENTLY).toHaveLength(count);
      return bridge.pending();
    },
    agentPids: () => [...new Set(log().map(({ pid }) => pid))],
    /** The processes that the agent's nth "strew" or "hang" started. */
    async strewn(id, nth = 0) {
      const lines = async () => (await texts(id, "reply")).filter((text) => text.startsWith("pids"));
      await expect.poll(async () => (await lines()).length, PATIENTLY).toBeGreaterThan(nth);
      return (await lines())[nth].split(" ").slice(1).map(Number);
    },
  };
}
