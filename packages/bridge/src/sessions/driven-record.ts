import type { MessageInitShape } from "@bufbuild/protobuf";
import { AgentProcess, type DrivenSchema, type Usage } from "@compa/proto/session";

/** How the id of a session that the bridge started begins. */
export const DRIVEN_ID = "run-";

export type UsageRecord = Partial<Omit<Usage, "$typeName" | "$unknown">>;

/** What is stored of a session that the bridge drives, which is all that a resume needs. */
export interface DrivenRecord {
  process: "starting" | "running" | "ended";
  /** Marks the processes of the agent's last run, until they are known to have ended. */
  mark?: string;
  /** The owner's `--command`. */
  command?: string;
  /** The variables by which the shell that started it chose the model. */
  modelChoice?: Record<string, string>;
  /** The agent has had a prompt, so there is history to resume. */
  begun?: boolean;
  /** The agent cannot resume. */
  forgets?: boolean;
  /** It is to run in a worktree that has not been made yet. */
  wantsWorktree?: boolean;
  branch?: string;
  /** Those in force, or to be put in force at the next start. */
  mode?: string;
  model?: string;
  /** The mode's name, as the session showed it. */
  modeName?: string;
  modelName?: string;
  approvesItself?: boolean;
  /** In its last run, the agent's hook before a tool has reached us. */
  gated?: boolean;
  usage?: UsageRecord;
  revision?: number;
}

const PROCESSES = { starting: AgentProcess.STARTING, running: AgentProcess.RUNNING, ended: AgentProcess.ENDED };

/** Empty in a mode that asks. */
export function whyUnsupervised({ approvesItself, gated }: DrivenRecord): string {
  if (!approvesItself) return "";
  return gated
    ? "It approves actions by itself, so it asks only about what the guard, a rule or Pause holds."
    : "It approves actions by itself, and no hook has shown us one. Until one does, rules, the guard and Pause miss them.";
}

export function toDriven(driven: DrivenRecord, movesToDesk: boolean): MessageInitShape<typeof DrivenSchema> {
  const { approvesItself, usage, branch } = driven;
  return {
    ...{ approvesItself, usage, branch, modeId: driven.mode, modelId: driven.model, model: driven.modelName },
    process: PROCESSES[driven.process],
    controlsRevision: driven.revision,
    canHandOver: movesToDesk && !!driven.begun,
  };
}
