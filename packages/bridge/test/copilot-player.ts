// Plays Copilot's side for the real extension, with events captured from the real agent.
import { onTestFinished } from "vitest";
import { attach } from "../src/agents/copilot/extension.ts";
import events from "./payloads/copilot/events.json" with { type: "json" };
import { calls } from "./plugin-calls.ts";

export async function copilotPlayer(home, pending = []) {
  const sessionId = "session-1";
  const told = calls();
  const tell = async (call) => {
    told.add(call);
    return { success: true };
  };
  let hear = () => {};
  const session = {
    sessionId,
    on: (listener) => (hear = listener),
    send: tell,
    abort: () => tell("abort"),
    rpc: {
      permissions: { handlePendingPermissionRequest: tell, pendingRequests: async () => ({ items: pending }) },
      ui: { handlePendingElicitation: tell, handlePendingUserInput: tell },
    },
  };
  let hooks = {};
  const reporter = await attach(home.dir, async (config) => {
    hooks = config.hooks;
    return session;
  });
  onTestFinished(() => reporter.close());
  const emit = (name, changes = {}) =>
    hear({ type: events[name]?.type ?? name, data: { ...events[name]?.data, ...changes } });
  const ask = (changes, name = "askShell") =>
    emit(name, { permissionRequest: { ...events[name].data.permissionRequest, ...changes } });
  return { sessionId, told, emit, ask, hooks };
}
