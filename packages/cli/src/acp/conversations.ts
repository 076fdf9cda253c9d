import type { PluginLink } from "@compa/local/socket/plugin-link";
import { type Fields, fieldsOf, textIn } from "./message.ts";
import type { Observer, OnLost, OnReply, Race, Router, Side } from "./router.ts";
import { ProxiedSession } from "./session.ts";

const PROTOCOL_VERSION = 1;

/** Follows the protocol far enough to know which sessions there are, and hands each message to its own. */
export class Conversations implements Observer {
  readonly #link: PluginLink;
  readonly #router: () => Router;
  #agent: { name: string; label: string };
  #standingDown: boolean;
  readonly #sessions = new Map<string, ProxiedSession>();
  /** Subagents' sessions, which show within the one that the editor opened. */
  readonly #children = new Map<string, { session: ProxiedSession; title: string }>();

  /** `program` names the agent until it names itself. */
  constructor(link: PluginLink, router: () => Router, program: string, standingDown: boolean) {
    this.#link = link;
    this.#router = router;
    this.#agent = { name: program, label: program };
    this.#standingDown = standingDown;
  }

  editorAsks(method: string, params: Fields): OnReply | undefined {
    if (this.#standingDown) return undefined;
    const id = textIn(params, "sessionId");
    const session = this.#sessions.get(id);
    const onResult = (take: (result: Fields) => void): OnReply => {
      return (reply) => "result" in reply && take(fieldsOf(reply.result));
    };
    switch (method) {
      case "initialize":
        return onResult((result) => this.#initialized(result));
      case "session/new":
      case "session/fork":
        return onResult((result) => this.#open(textIn(result, "sessionId"), params, result));
      case "session/load":
        session?.expectReplay();
        return onResult((result) => this.#open(id, params, result)?.expectReplay());
      case "session/resume":
        return onResult((result) => this.#open(id, params, result));
      case "session/close":
      case "session/delete":
        return onResult(() => this.#close(id));
      case "session/prompt":
        return session?.prompted(params.prompt);
      case "session/set_mode":
        return onResult(() => session?.updated({ sessionUpdate: "current_mode_update", currentModeId: params.modeId }));
      case "session/set_config_option":
        return onResult((result) => session?.updated({ ...result, sessionUpdate: "config_option_update" }));
      case "session/set_title":
        return onResult((result) => session?.updated({ ...result, sessionUpdate: "session_info_update" }));
      default:
        return undefined;
    }
  }

  agentAsks(method: string, params: Fields, race: Race): OnLost | undefined {
    if (method !== "session/request_permission" && method !== "elicitation/create") return undefined;
    const id = textIn(params, "sessionId");
    const child = this.#children.get(id);
    return (child?.session ?? this.#sessions.get(id))?.asked({ method, params, subagent: child?.title }, race);
  }

  notified(by: Side, method: string, params: Fields): void {
    const id = textIn(params, "sessionId");
    const child = this.#children.get(id);
    const session = child?.session ?? this.#sessions.get(id);
    if (by === "editor" && method === "session/cancel" && !child) session?.cancelled();
    if (by !== "agent" || method !== "session/update" || !session) return;
    const update = fieldsOf(params.update);
    if (update.sessionUpdate === "subagent_update") {
      const childId = textIn(update, "sessionId");
      const title = textIn(update, "title") || this.#children.get(childId)?.title || "Subagent";
      if (!this.#sessions.has(childId)) this.#children.set(childId, { session, title });
    }
    session.updated(update, child?.title);
  }

  /** The editor or the agent has gone. */
  end(): void {
    this.#standingDown = true;
    for (const id of this.#sessions.keys()) this.#close(id);
  }

  #initialized({ protocolVersion, agentInfo }: Fields): void {
    const info = fieldsOf(agentInfo);
    const name = textIn(info, "name") || this.#agent.name;
    this.#agent = { name, label: textIn(info, "title") || name };
    if (protocolVersion === PROTOCOL_VERSION) return;
    console.error(`compa: This agent does not speak ACP version ${PROTOCOL_VERSION}, so it is not shown on the phone.`);
    this.end();
  }

  #open(id: string, params: Fields, result: Fields): ProxiedSession | undefined {
    if (!id || this.#standingDown) return undefined;
    const workspace = textIn(params, "cwd") || process.cwd();
    const session =
      this.#sessions.get(id) ?? new ProxiedSession(this.#link, this.#router(), { id, workspace, agent: this.#agent });
    this.#sessions.set(id, session);
    session.opened(result);
    return session;
  }

  #close(id: string): void {
    const session = this.#sessions.get(id);
    session?.close();
    this.#sessions.delete(id);
    for (const [childId, child] of this.#children) if (child.session === session) this.#children.delete(childId);
  }
}
