import type { Home } from "@compa/local/home";
import type { Adapter, AgentHost } from "./adapter.ts";
import type { Driving } from "./driving.ts";

/** True, false, or a few words on the condition under which it holds: "while away". */
export type Support = boolean | string;

export interface Capabilities {
  approve: Support;
  deny: Support;
  /** Deny rules, Pause and the asking for `critical` actions hold in every mode of the agent. */
  guard: Support;
  question: Support;
  plan: Support;
  timeline: Support;
  followUp: Support;
  /** Ends the turn, at the latest before its next action. */
  interrupt: Support;
  /** An interrupt also cuts short the command or model call that is running. */
  hardStop: Support;
}

/** What we know of one agent. It is loaded at every start, so it holds data alone. */
export interface Agent {
  /** As in `compa connect NAME`, and the name of its folder. */
  name: string;
  label: string;
  /** How we attach, in a few words: "hooks", "a plugin". */
  route: string;
  capabilities: Capabilities;
  /** The release of the real agent that our tests drive. Without it the agent is untested, and connects only by name. */
  testedWith?: string;
  /** Its adapter dials the agent, so it is loaded just after the bridge starts if this returns true. */
  startsWithBridge?(home: Home): boolean;
  /** Absent if the bridge cannot start it. */
  driving?: Driving;
  /** Absent for an editor that only starts our ACP proxy. */
  adapter?(host: AgentHost): Promise<Adapter>;
}
