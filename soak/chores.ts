// What people and agents do beside asking and answering. Each chore ends all that it began.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { TimelineView } from "@compa/client";
import { TerminalEnd } from "@compa/client/terminal";
import { DrivenService } from "@compa/proto/driven";
import { TerminalService } from "@compa/proto/terminal";
import { type Asker, report } from "./askers.ts";
import type { Phone } from "./phone.ts";
import type { Scene } from "./scene.ts";
import { until } from "./waiting.ts";

const AGENT = `"${process.execPath}" "${join(import.meta.dirname, "../packages/bridge/test/driven-agent.mjs")}"`;
const TOOL_CALLS = 20;

/** Follows a timeline until it shows one of some texts, and returns that. */
async function readUntil({ connection }: Phone, session: string, ...texts: string[]): Promise<string> {
  let view: TimelineView | undefined;
  const timeline = connection.watchTimeline(session, (latest) => (view = latest));
  const shown = (): string => JSON.stringify(view?.items.slice(-10) ?? []);
  return until(
    () => `a timeline showed ${texts.join(" or ")}, and not ${shown()}`,
    () => texts.find((text) => shown().includes(`"${text}"`)),
  ).finally(() => timeline.close());
}

/** A session of Claude Code's, from its prompt to its end, which a phone reads. */
export async function attachedSession({ computer, phones }: Scene): Promise<void> {
  const session = randomUUID();
  const tell = (hook_event_name: string, more: object) => report(computer, session, { hook_event_name, ...more });
  await tell("UserPromptSubmit", { prompt: "Fix the tax rate" });
  const reading = readUntil(phones[0], session, "Fixed.");
  for (let call = 0; call < TOOL_CALLS; call++) {
    const tool = { tool_name: "Bash", tool_input: { command: `cat ${call}.txt` }, tool_use_id: `${session}-${call}` };
    await tell("PreToolUse", tool);
    await tell("PostToolUse", { ...tool, tool_response: { stdout: "A line of output.\n".repeat(50), stderr: "" } });
  }
  await tell("Stop", { last_assistant_message: "Fixed." });
  await reading;
  await tell("SessionEnd", { reason: "clear" });
}

/** An agent that the bridge runs asks once, starts processes that leave it, and is stopped. */
export async function drivenSession(scene: Scene): Promise<void> {
  const [phone] = scene.phones;
  const asAgent: Asker = async (computer, account) => {
    const input = { key: randomUUID(), workspace: computer.workspace, command: AGENT, prompt: "strew" };
    const { session } = await computer.call<{ session: string }>("DrivenService/StartSession", input);
    await phone.connection.sendFollowUp(session, `run ${account.command}`);
    account.accepted = true;
    const outcome = await readUntil(phone, session, "ran", "refused");
    await phone.connection.call(DrivenService.method.stopSession, { session });
    return { option: outcome === "ran" ? "allow" : "deny" };
  };
  await scene.ask(asAgent).done;
}

/** Types a command in a new terminal. `shown` is the end of its output. */
export async function openTerminal({ computer }: Scene, { connection }: Phone, command: string) {
  const { workspace } = computer;
  await computer.call("WorkspaceService/AddRoot", { folder: workspace });
  await computer.call("DeviceService/GrantTerminal", { id: connection.view.device.id, granted: true });
  const { id } = (await connection.call(TerminalService.method.openTerminal, { key: randomUUID(), workspace }))
    .terminal;
  let tail = "";
  const end: TerminalEnd = new TerminalEnd(connection, id, randomUUID(), {
    output(text) {
      tail = (tail + text).slice(-10_000);
      end.drawn(text.length);
    },
    ended() {},
    problem() {},
  });
  end.type(`${command}\r`);
  return {
    shows: (text: string) => until(`a terminal showed ${text}`, () => tail.includes(text)),
    async close() {
      end.close();
      await connection.call(TerminalService.method.closeTerminal, { id });
    },
  };
}

/** A device pairs, answers what comes, opens two terminals with jobs in them, closes one, and is revoked. */
export async function passingDevice(scene: Scene): Promise<void> {
  const guest = await scene.newPhone("Guest");
  const command = "sleep 600 & seq 500; echo done $((6 * 7))";
  const terminals = [await openTerminal(scene, guest, command), await openTerminal(scene, guest, command)];
  for (const terminal of terminals) await terminal.shows("done 42");
  await terminals[0].close();
  await scene.computer.call("DeviceService/RevokeDevice", { id: guest.connection.view.device.id });
  await until("a revoked device was told", () => guest.connection.view.link.kind === "removed");
  guest.close();
}
