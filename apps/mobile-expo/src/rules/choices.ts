import { visibleText } from "@compa/client";
import { RuleDecision } from "@compa/proto/rule";
import { useMemo } from "react";
import type { Colour } from "../../tamagui.config.ts";
import { projectName } from "../card/summary.ts";
import { useAppState } from "../state/context.ts";
import type { Chip } from "../ui/chips.tsx";
import type { IconName } from "../ui/icon.tsx";

const MOST_WORKSPACES = 12;

interface DecisionLook {
  icon: IconName;
  colour: Colour;
  /** What becomes of an action. */
  outcome: string;
}

export function decisionLook(decision: RuleDecision): DecisionLook {
  if (decision === RuleDecision.ALLOW) return { icon: "done", colour: "low", outcome: "Would be allowed" };
  if (decision === RuleDecision.DENY) return { icon: "gone", colour: "critical", outcome: "Would be denied" };
  return { icon: "question", colour: "warning", outcome: "Would ask you" };
}

export interface Known {
  agents: Chip<string>[];
  workspaces: string[];
}

/** The agents and workspaces that this computer has shown lately. */
export function useKnown(): Known {
  const sessions = useAppState(({ view }) => view.sessions.list);
  const inbox = useAppState(({ view }) => view.inbox);
  return useMemo(() => {
    const seen = [...inbox.pending, ...sessions, ...inbox.settled].filter((one) => !("demo" in one && one.demo));
    const labels = new Map(seen.map(({ agent, agentLabel }) => [agent, agentLabel]));
    const workspaces = new Set(seen.map(({ workspace }) => workspace).filter(Boolean));
    return {
      agents: [...labels].sort().map(([value, label]) => ({ value, label: visibleText(label) })),
      workspaces: [...workspaces].slice(0, MOST_WORKSPACES).sort(),
    };
  }, [sessions, inbox]);
}

/** A limited device chooses among its own workspaces. Projects of the same name go by their paths. */
export function workspaceChips(known: Known, limitedTo: readonly string[], any: string): Chip<string>[] {
  const paths = limitedTo.length > 0 ? limitedTo : known.workspaces;
  const names = paths.map((workspace) => projectName({ workspace }));
  const chips = paths.map((value) => {
    const name = projectName({ workspace: value });
    return { value, label: visibleText(names.indexOf(name) === names.lastIndexOf(name) ? name : value) };
  });
  return limitedTo.length > 0 ? chips : [{ value: "", label: any }, ...chips];
}
