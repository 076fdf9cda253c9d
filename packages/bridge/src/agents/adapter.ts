import type { Home } from "@compa/local/home";
import type { Request } from "@compa/proto/request";
import type { Approach } from "../guard/approach.ts";
import type { Log } from "../log.ts";
import type { Asking, Command, SessionHandle } from "../sessions/handle.ts";

/** What the bridge gives an adapter. */
export interface AgentHost {
  home: Home;
  log: Log;
  now(): number;
  /** The person has left the desk, so a hook that hides the agent's own prompt may be held. */
  isAway(): boolean;
  /** The setting `guard`: a `critical` action asks in every mode. */
  guardsCritical(): boolean;
  /** The session that the agent calls `id`, made if it is new. Cheap: call it for each event. */
  session(id: string, workspace: string): SessionHandle;
  /** This agent's sessions that are not gone, such as those from before a restart. */
  liveSessions(): SessionHandle[];
}

/** One run of a hook, or one event or call of a plugin. */
export interface HookCall {
  /** Parsed JSON, at most 100 levels deep. */
  payload: unknown;
  /** What followed ":" in the agent's name, or "". */
  event: string;
  environment: Record<string, string>;
  /** When the hook started. Hooks start in the agent's order, and arrive in any. */
  startedAt: number;
  /** The process that started the hook: the agent, or a shell that it started. Zero for a plugin. */
  parentPid: number;
  /** Aborts when the hook goes away. */
  signal: AbortSignal;
  /**
   * `SessionHandle.ask` for this call: the hook is told to keep calling across restarts, its end withdraws the request,
   * and an answer counts as delivered once the reply has been written, unless `confirmsDelivery` is set.
   */
  ask(session: SessionHandle, asking: HookAsking): Promise<Request | undefined>;
  /** Whether this call made a request at that stage before, as it may have before a restart. */
  hasAsked(session: SessionHandle, stage: string): boolean;
  /** If the event starts or ends that session's turn, the reply waits for the snapshot. */
  reportsOn(session: SessionHandle): void;
  /** Tells the hook to wait until `deadline`, though there is no request, and what to print if it gives up. */
  waitUntil(deadline: number, fallback?: HookReply): void;
  /** `SessionHandle.next` for this call, which the hook keeps up across restarts. */
  listen(session: SessionHandle, listening?: Listening): Promise<Command | undefined>;
}

export interface HookAsking extends Omit<Asking, "key" | "signal" | "onOpen"> {
  /** The agent shows its own prompt only after the hook ends, so the hook gives up soon if the bridge goes away. */
  mayHidePrompt?: boolean;
  /** The adapter will call `SessionHandle.delivered` itself, when the agent has confirmed. */
  confirmsDelivery?: boolean;
  /** What the hook prints if it gives up. Without one, it prints nothing. */
  fallback?: HookReply;
  /** Tells apart the requests of a call that makes several in turn. */
  stage?: string;
}

export interface Listening {
  /** Defaults to 24 hours. */
  waitMs?: number;
  /** The agent is held meanwhile: the wait ends when the person is no longer away, or soon after the bridge goes. */
  whileAway?: boolean;
  /** The wait also ends soon after this turns true. */
  until?(): boolean;
}

/** What the hook does. Undefined is no opinion: it prints nothing and exits 0. */
export interface HookReply {
  stdout?: string;
  stderr?: string;
  exitCode?: number;
}

/** Translates one agent to and from our types. */
export interface Adapter {
  /** Throws a ConnectError for a payload that it cannot read. Ignores one that is from another agent. */
  hook(call: HookCall): HookReply | undefined | Promise<HookReply | undefined>;
  /**
   * For an agent that the bridge drives, whose hooks only pass the gate: the action, if this is the hook before a tool.
   * It has no desk, so the approach offers no prompt.
   */
  approach?(call: HookCall): Approach | undefined | Promise<Approach | undefined>;
  /** The bridge is stopping. */
  stop?(): void;
}
