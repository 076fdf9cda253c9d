import { isAbsolute, parse } from "node:path";
import { invalid } from "@compa/local/refusal";
import { Level } from "@compa/proto/request";
import { RuleDecision, RuleKind, RuleService } from "@compa/proto/rule";
import { DECISIONS, KINDS } from "@compa/risk/rules";
import { type Caller, isLimited, reaches, refuseLimited } from "../server/access.ts";
import type { Api } from "../server/api.ts";
import { type FiledRule, inWords } from "./rule.ts";
import type { Rules } from "./rules.ts";

const WIRE_DECISIONS = {
  allow: RuleDecision.ALLOW,
  ask: RuleDecision.ASK,
  deny: RuleDecision.DENY,
  none: RuleDecision.ASK,
};
const WIRE_KINDS = {
  shell: RuleKind.SHELL,
  edit: RuleKind.EDIT,
  read: RuleKind.READ,
  fetch: RuleKind.FETCH,
  tool: RuleKind.TOOL,
};
const WIRE_LEVELS = { low: Level.LOW, medium: Level.MEDIUM, high: Level.HIGH, critical: Level.CRITICAL };
/** A test is rated on the bridge's own thread. */
const MAX_TESTED_LENGTH = 16 * 1024;

function toWire(rule: FiledRule) {
  return { ...rule, decision: WIRE_DECISIONS[rule.decision], kind: WIRE_KINDS[rule.kind], words: inWords(rule) };
}

function checkWorkspace(caller: Caller, workspace: string): void {
  if (workspace && !isAbsolute(workspace)) throw invalid("Give the workspace as a full path.");
  if (!reaches(caller, workspace)) refuseLimited(caller);
}

export function serveRules(api: Api, rules: Rules): void {
  const visible = (caller: Caller, workspace?: string) => {
    const listing = rules.list(workspace);
    return { ...listing, rules: listing.rules.filter((rule) => reaches(caller, rule.workspace ?? "")) };
  };
  api.add(RuleService, {
    listRules({ workspace }, { caller }) {
      if (workspace) checkWorkspace(caller, workspace);
      const listing = visible(caller, workspace);
      // What is wrong may quote another workspace's rule.
      const problems = listing.problems.map((problem) =>
        isLimited(caller) ? { ...problem, text: "Ask the computer's owner to mend it." } : problem,
      );
      const limitedTo = caller.kind === "device" ? [...(caller.workspaces ?? [])] : [];
      return { ...listing, rules: listing.rules.map(toWire), problems, file: rules.file, limitedTo };
    },
    addRule({ rule }, { caller }) {
      const decision = DECISIONS.find((each) => WIRE_DECISIONS[each] === rule?.decision);
      const kind = KINDS.find((each) => WIRE_KINDS[each] === (rule?.kind || RuleKind.SHELL));
      if (!rule || !decision || !kind) throw invalid("Choose allow, ask or deny, and a kind of action.");
      checkWorkspace(caller, rule.workspace);
      const [added] = rules.add({
        decision,
        kind,
        pattern: rule.pattern,
        agent: rule.agent || undefined,
        workspace: rule.workspace || undefined,
        session: rule.session || undefined,
        until: rule.until === 0 ? undefined : rule.until,
      });
      return { rule: added && toWire(added) };
    },
    removeRule({ id }, { caller }) {
      const listing = visible(caller);
      const removed = listing.rules.some((rule) => rule.id === id);
      // With a broken file, this refuses, rather than say that there is no such rule.
      if (removed || listing.problems.length > 0) rules.remove(removed ? id : "");
      return { removed };
    },
    setAutopilot({ on }, { caller }) {
      refuseLimited(caller);
      rules.setAutopilot(on);
      return {};
    },
    testCommand({ command, workspace, agent }, { caller }) {
      checkWorkspace(caller, workspace);
      if (command.length > MAX_TESTED_LENGTH) throw invalid('That is too long to test here. Use "compa rules test".');
      const folder = workspace || `${parse(rules.file).root}any-workspace`;
      const ruling = rules.test(command, { agent, agentLabel: agent, session: "", workspace: folder });
      const isHidden = rules
        .list()
        .rules.some((rule) => rule.id === ruling.ruleId && !reaches(caller, rule.workspace ?? ""));
      if (isHidden) Object.assign(ruling, { ruleId: "", words: "A rule of the computer's owner" });
      return { ...ruling, decision: WIRE_DECISIONS[ruling.decision], level: WIRE_LEVELS[ruling.level] };
    },
  });
}
