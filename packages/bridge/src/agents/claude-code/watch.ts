import { type Request, State } from "@compa/proto/request";
import type { Sighting } from "../../inbox/desk.ts";
import { AGENT_GONE, ANSWERED_AT_DESK, type Closing } from "../../inbox/request.ts";
import type { AgentProcess } from "./agent-process.ts";

const withdrawn = (reason: string): Closing => ({ state: State.WITHDRAWN, reason });
const TURN_ENDED = withdrawn("The agent's turn ended.");

interface Evidence {
  process: AgentProcess | undefined;
  isSubagent: boolean;
  callEnded(): boolean;
  turnEnded(): boolean;
  /** `claude --print`, which nobody sits at. */
  headless: boolean;
  subagentInForeground(): boolean;
}

/** Follows one permission request at the agent's end. */
export class RequestWatch {
  readonly #evidence: Evidence;
  #dialogSeen = false;

  constructor(evidence: Evidence) {
    this.#evidence = evidence;
  }

  look(request: Request): Sighting {
    const { process, isSubagent, callEnded, turnEnded, headless, subagentInForeground } = this.#evidence;
    const over = (closing: Closing): Sighting => ({ kind: "over", closing });
    if (callEnded()) return over(ANSWERED_AT_DESK);
    if (process?.running === false) return over(AGENT_GONE);
    if (turnEnded()) return over(TURN_ENDED);

    if (headless) return { kind: "no-desk" };

    // The status is the whole process's: while a subagent runs in the background, an open dialog is someone else's.
    const status = process?.status;
    if (status?.waiting && (!isSubagent || subagentInForeground())) this.#dialogSeen = true;
    const hadDialog = this.#dialogSeen || (!isSubagent && status?.inTerminal);
    if (hadDialog && status && !status.waiting && status.since > request.createdAt) return over(ANSWERED_AT_DESK);

    const hidesPrompt = isSubagent && !this.#dialogSeen && status?.inTerminal !== false;
    return hidesPrompt ? { kind: "hiding-prompt", lastInputAt: process?.lastInputAt } : { kind: "waiting" };
  }

  /** Claude Code ends the hook when the desk says no, and when it exits. */
  explainExit(): Closing {
    const { process } = this.#evidence;
    if (process?.running === false) return AGENT_GONE;
    return withdrawn("Answered at the computer, or the agent was stopped there.");
  }
}
