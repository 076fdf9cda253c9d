import { readFileSync } from "node:fs";
import { join } from "node:path";

/** A payload written from an editor's documentation, with some fields replaced. */
export function documentedPayload(agent, name, changes = {}) {
  const { common, events } = JSON.parse(
    readFileSync(join(import.meta.dirname, `payloads/${agent}/from-docs.json`), "utf8"),
  );
  return { ...common, ...events[name], ...changes };
}

/** Runs an editor's hooks. `verdictOf` reads a gate's reply as the editor would. */
export function editorPlayer(bridge, agent, verdictOf) {
  const start = (name, changes, event) =>
    bridge.hook(documentedPayload(agent, name, changes), { agent: event ? `${agent}:${event}` : agent });
  const ended = async ({ reply }) => {
    const { output: stdout, errorOutput: stderr, exitCode } = (await reply) ?? {};
    return { json: stdout ? JSON.parse(stdout) : undefined, stderr, exitCode };
  };
  return {
    run: async (...call) => ended(await start(...call)),
    ask: async (...call) => ({ verdict: ended(await start(...call)).then(verdictOf) }),
  };
}

export function verdictByExitCode({ exitCode, stderr }) {
  return exitCode === 2 ? { effect: "deny", note: stderr } : { effect: "none" };
}
