import { RuleDecision, RuleKind, RuleService } from "@compa/proto/rule";
import { View } from "@tamagui/core";
import { type ReactNode, useState } from "react";
import { useApp } from "../state/context.ts";
import { Button } from "../ui/button.tsx";
import { Chips } from "../ui/chips.tsx";
import { useTask } from "../ui/fetched.tsx";
import { Fill, Page, Row } from "../ui/layout.tsx";
import { Problem } from "../ui/message.tsx";
import { Scroll } from "../ui/scroll.tsx";
import { Body } from "../ui/text.tsx";
import { type Known, workspaceChips } from "./choices.ts";

const DECISIONS = [
  { value: RuleDecision.ALLOW, label: "Allow" },
  { value: RuleDecision.ASK, label: "Always ask" },
  { value: RuleDecision.DENY, label: "Deny" },
];

const PATH_HELP = "A path from the project’s folder. * stands for part of a name, and ** for any folders.";
const KINDS = [
  {
    value: RuleKind.SHELL,
    label: "Commands",
    example: "npm test *",
    help: "The command’s words. * stands for any more.",
  },
  { value: RuleKind.EDIT, label: "Edits", example: "src/**", help: PATH_HELP },
  { value: RuleKind.READ, label: "Reads", example: "docs/**", help: PATH_HELP },
  { value: RuleKind.FETCH, label: "Websites", example: "*.github.com", help: "A host, with no https:// or path." },
  {
    value: RuleKind.TOOL,
    label: "Tools",
    example: "github/get_*",
    help: "The server’s name, a slash, and the tool’s.",
  },
];

const HOUR = 3_600_000;
const DURATIONS = [
  { value: 0, label: "For good" },
  { value: HOUR, label: "1 hour" },
  { value: 24 * HOUR, label: "1 day" },
  { value: 7 * 24 * HOUR, label: "1 week" },
];

interface AddRuleProps {
  known: Known;
  limitedTo: readonly string[];
  /** Called after a rule is saved, and on Cancel. */
  onClose(): void;
}

export function AddRule({ known, limitedTo, onClose }: AddRuleProps): ReactNode {
  const { host, link } = useApp();
  const task = useTask();
  const [decision, setDecision] = useState(RuleDecision.ALLOW);
  const [kind, setKind] = useState(RuleKind.SHELL);
  const [pattern, setPattern] = useState("");
  const [agent, setAgent] = useState("");
  const [workspace, setWorkspace] = useState(limitedTo[0] ?? "");
  const [duration, setDuration] = useState(0);
  const [sent, setSent] = useState("");
  const about = KINDS.find(({ value }) => value === kind);
  const save = (): void =>
    task.run(async () => {
      setSent(pattern);
      const rule = {
        decision,
        kind,
        pattern: pattern.trim(),
        agent,
        workspace,
        until: duration && Date.now() + duration,
      };
      await link.connection.call(RuleService.method.addRule, { rule });
      onClose();
    });
  return (
    <Fill>
      <Fill>
        <Scroll label="The new rule">
          <Page gap="$lg" paddingVertical="$md">
            <Chips label="Decision" chips={DECISIONS} chosen={decision} onChoose={setDecision} />
            <Chips label="Applies to" chips={KINDS} chosen={kind} onChoose={setKind} />
            <View gap="$xs">
              <Body kind="caption" muted fontWeight="$medium">
                Pattern
              </Body>
              <host.TextBox
                verbatim
                label="Pattern"
                placeholder={about?.example ?? ""}
                value={pattern}
                onChange={setPattern}
              />
              <Body kind="caption" muted>
                {about?.help}
              </Body>
            </View>
            <Chips
              label="Agent"
              chips={[{ value: "", label: "Every agent" }, ...known.agents]}
              chosen={agent}
              onChoose={setAgent}
            />
            <Chips
              label="Project"
              chips={workspaceChips(known, limitedTo, "Every project")}
              chosen={workspace}
              onChoose={setWorkspace}
            />
            <Chips label="How long" chips={DURATIONS} chosen={duration} onChoose={setDuration} />
          </Page>
        </Scroll>
      </Fill>
      <View borderTopWidth="$line" borderColor="$border">
        <Page gap="$md" paddingTop="$md" paddingBottom="$thumb">
          <Problem text={sent === pattern ? task.problem : undefined} />
          <Row gap="$md">
            <Button label="Cancel" flex={1} flexBasis={0} onPress={onClose} />
            <Button
              label="Save rule"
              tone="primary"
              flex={1}
              flexBasis={0}
              disabled={task.blocked || !pattern.trim()}
              onPress={save}
            />
          </Row>
        </Page>
      </View>
    </Fill>
  );
}
