// Plays OpenCode's side for the real plugin, with events captured from the real agent.
import { EventEmitter, on } from "node:events";
import { onTestFinished } from "vitest";
import { plugin } from "../src/agents/opencode/plugin/main.ts";
import v1 from "./payloads/opencode/v1.json" with { type: "json" };
import v2 from "./payloads/opencode/v2.json" with { type: "json" };
import { calls } from "./plugin-calls.ts";

const directory = "/home/dev/shop";

/** 1.x. `posted` has what the plugin told it; `refuse` makes it answer "not found". */
export async function firstLine(home) {
  const { sessionID } = v1.busy.properties;
  const posted = calls();
  const state = { refuse: false };
  const http = {
    get: async () => ({ data: { directory } }),
    async post(call) {
      posted.add(call);
      return state.refuse ? { error: {}, response: { status: 404 } } : { response: { status: 200 } };
    },
  };
  const hooks = await plugin(home.dir).server({ client: { _client: http }, worktree: directory });
  onTestFinished(hooks.dispose);
  const emit = (name, changes = {}) =>
    hooks.event({
      event: { type: v1[name]?.type ?? name, properties: { ...v1[name]?.properties, sessionID, ...changes } },
    });
  const part = (name, changes) => emit(name, { part: { ...v1[name].properties.part, ...changes } });
  const message = (name, changes) => emit(name, { info: { ...v1[name].properties.info, ...changes } });
  return {
    sessionID,
    hooks,
    state,
    posted,
    emit,
    part,
    message,
    async prompt(text, id = "msg_prompt") {
      await hooks["chat.message"]({ sessionID }, { message: { id }, parts: [{ type: "text", text }] });
      await emit("busy");
      await message("assistant");
    },
    async tool(command) {
      const { state: captured } = v1.toolEnd.properties.part;
      await part("toolEnd", { state: { ...captured, input: { command }, time: { start: Date.now() } } });
    },
  };
}

/** 2.x, as the instance for one directory. */
export async function secondLine(home, own = directory) {
  const bus = new EventEmitter();
  const replies = calls();
  const stop = await plugin(home.dir).setup({
    location: { directory: own },
    event: {
      async *subscribe({ signal }) {
        for await (const [event] of on(bus, "event", { signal })) yield event;
      },
    },
    permission: { hook: async () => {}, reply: async (reply) => replies.add(reply) },
    tool: { hook: async () => {} },
    session: { get: async () => ({ location: { directory } }) },
  });
  onTestFinished(stop);
  const emit = (name, changes = {}) => bus.emit("event", { ...v2[name], data: { ...v2[name].data, ...changes } });
  return { emit, replies, stop };
}
