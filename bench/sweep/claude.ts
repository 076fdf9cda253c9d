import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Home } from "@compa/local/home";
import { callUntilAnswered } from "@compa/local/socket/call";
import { PluginLink } from "@compa/local/socket/plugin-link";

const PAYLOADS = join(import.meta.dirname, "../../packages/bridge/test/payloads/claude-code");

/** A request that waits. */
export interface Asked {
  id: string;
  /** What the hook prints, once it is answered. */
  output: Promise<string | undefined>;
}

/** One session of Claude Code, played from its captured payloads. */
export class Claude {
  readonly id: string;
  readonly #home: Home;
  readonly #link: PluginLink;
  readonly #own: { session_id: string; cwd: string; prompt_id: string };

  constructor(home: Home, cwd: string) {
    this.#home = home;
    this.#link = new PluginLink(home, "claude-code");
    this.#own = { session_id: randomUUID(), cwd, prompt_id: randomUUID() };
    this.id = this.#own.session_id;
  }

  payload(name: string, changes: object = {}): object {
    if (name === "user-prompt-submit") this.#own.prompt_id = randomUUID();
    const captured = JSON.parse(readFileSync(join(PAYLOADS, `${name}.json`), "utf8"));
    return { ...captured, ...(captured.tool_use_id && { tool_use_id: randomUUID() }), ...this.#own, ...changes };
  }

  /** Resolves with what the hook would print. */
  async hook(name: string, changes?: object, onAccepted?: (id: string) => void): Promise<string | undefined> {
    const payload = JSON.stringify(this.payload(name, changes));
    const input = { key: randomUUID(), agent: "claude-code", payload, startedAt: Date.now() };
    const home = this.#home;
    const call = { home, tokenFile: home.askToken, method: "AskService/Hook", input, timeoutMs: 30_000 };
    return (await callUntilAnswered<{ output: string }>(call, ({ requestId }) => onAccepted?.(requestId)))?.output;
  }

  ask(command: string): Promise<Asked> {
    return new Promise((resolve, reject) => {
      const output = this.hook("permission-request-bash", { tool_input: { command } }, (id) => resolve({ id, output }));
      output.then(() => reject(new Error(`"${command}" did not wait.`)), reject);
    });
  }

  /** Adds so many items: four commands with their output, then a reply. */
  work(items: number): Promise<void> {
    for (let step = 1; step <= items; step++) {
      const reply = { message_id: randomUUID(), index: 0, delta: `Finished **step** ${step}, and \`total\` is right.` };
      const stdout = `Checked the prices of step ${step}.\n`.repeat(20);
      const command = { tool_input: { command: `make step-${step}` }, tool_response: { stdout, stderr: "" } };
      this.#link.report(
        step % 5 ? this.payload("post-tool-use-bash", command) : this.payload("message-display-final", reply),
      );
    }
    return this.#link.flush();
  }
}
