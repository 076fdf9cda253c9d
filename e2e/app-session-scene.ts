// A Claude Code session played from its captured payloads, for the session screens' tests.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { findHome } from "@compa/local/home";
import { PluginLink } from "@compa/local/socket/plugin-link";
import { onTestFinished } from "vitest";
import { claudePayload } from "../packages/bridge/test/harness.ts";

export function playClaude(computer, cwd = "/home/dev/shop") {
  const link = new PluginLink(findHome(join(computer.home, ".compa")), "claude-code");
  const own = { session_id: randomUUID(), cwd, prompt_id: randomUUID() };
  const payload = (name, changes) => claudePayload(name, { ...own, ...changes });
  const templates = new Map();
  const report = (name, changes) => {
    if (!templates.has(name)) templates.set(name, claudePayload(name));
    link.report({ ...templates.get(name), ...own, ...changes });
  };
  const call = (tool_name, tool_input, more) => ({ tool_name, tool_input, tool_use_id: randomUUID(), ...more });
  const agent = {
    payload,
    report,
    flush: () => link.flush(),
    /** The messages that it was given. */
    received: [],
    /** Opens an inbox socket as Claude Code does in a terminal. A message on it starts a turn. */
    async listen() {
      const path = join(computer.home, `${own.session_id.slice(0, 8)}.sock`);
      const server = createServer(async (socket) => {
        const { content } = JSON.parse((await text(socket)).trim().split("\n").at(-1)).message;
        agent.received.push(content);
        agent.prompt(content);
      });
      await once(server.listen(path), "listening");
      onTestFinished(() => server.close());
      const environment = { CLAUDE_CODE_MESSAGING_SOCKET: path, CLAUDE_CODE_MESSAGING_TOKEN: "token" };
      await computer.hook(payload("session-start"), environment).done;
    },
    prompt(prompt) {
      own.prompt_id = randomUUID();
      report("user-prompt-submit", { prompt });
    },
    /** Starts a reply, and returns the way to add to it. */
    reply(start, final = true) {
      const message = { message_id: randomUUID(), index: 0 };
      const add = (delta, last = false) => {
        report("message-display-partial", { ...message, delta, final: last });
        message.index++;
      };
      add(start, final);
      return add;
    },
    tool(name, input, tool_response, more) {
      const ids = call(name, input, more);
      report("pre-tool-use-bash", ids);
      report("post-tool-use-bash", { ...ids, tool_response });
    },
    run: (command, stdout = "", more = {}) => agent.tool("Bash", { command }, { stdout, stderr: "" }, more),
    /** Steps `from` to `to`, one item each: replies, and calls of which every other is a subagent's. */
    async fill(from, to) {
      for (let step = from; step <= to; step++) {
        const origin = step % 20 > 14 ? { agent_id: "a1", agent_type: "Explore" } : {};
        if (step % 5 === 0) agent.reply(`Finished **step** ${step}.\n${"And a few more words. ".repeat(step % 7)}`);
        else report("post-tool-use-bash", call("Bash", { command: `make step-${step}.` }, origin));
        if (step % 2000 === 0) await link.flush();
      }
      await link.flush();
    },
    /** Asks through the real hook, after all that was reported. */
    async ask(command) {
      await link.flush();
      return computer.hook(payload("permission-request-bash", { tool_input: { command } }));
    },
    /** Ends the turn through the real hook. */
    async stop(words) {
      await link.flush();
      await computer.hook(payload("stop", { last_assistant_message: words })).done;
    },
  };
  return agent;
}

export const timelineOf = (page) => page.getByRole("region", { name: "Timeline", exact: true });

/** Resolves after the browser has drawn that many frames. */
export const frames = (page, count = 3) =>
  page.evaluate(async (left) => {
    while (left-- > 0) await new Promise(requestAnimationFrame);
  }, count);
