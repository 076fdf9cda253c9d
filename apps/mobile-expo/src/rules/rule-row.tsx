import { visibleText } from "@compa/client";
import { type Rule, RuleService } from "@compa/proto/rule";
import { View } from "@tamagui/core";
import { type ReactNode, useState } from "react";
import { useApp } from "../state/context.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { useTask } from "../ui/fetched.tsx";
import { Icon } from "../ui/icon.tsx";
import { Fill, Panel, Row } from "../ui/layout.tsx";
import { Problem } from "../ui/message.tsx";
import { RuleWords } from "../ui/rule-words.tsx";
import { Body } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";
import { decisionLook } from "./choices.ts";

export function RuleRow({
  rule,
  editable,
  onRemoved,
}: {
  rule: Rule;
  editable: boolean;
  onRemoved(): void;
}): ReactNode {
  const { link } = useApp();
  const task = useTask();
  const [asking, setAsking] = useState(false);
  const { icon, colour } = decisionLook(rule.decision);
  const remove = (): void =>
    task.run(async () => {
      await link.connection.call(RuleService.method.removeRule, { id: rule.id });
      onRemoved();
    });
  return (
    <Panel borderRadius="$lg" padding="$md" marginBottom="$sm">
      <Row gap="$md">
        <Icon name={icon} colour={colour} />
        <Fill>
          <Body kind="small" userSelect="text">
            <RuleWords text={rule.words} />
          </Body>
          {rule.readOnly && (
            <Body kind="caption" muted>
              <Visible text={`The project’s own rule. Change it in ${rule.file}, line ${rule.line}.`} />
            </Body>
          )}
        </Fill>
        {editable && !rule.readOnly && (
          <IconButton
            label={`Remove: ${visibleText(rule.words)}`}
            icon={asking ? "cross" : "bin"}
            aria-expanded={asking}
            margin="$-md"
            marginLeft="$none"
            onPress={() => setAsking(!asking)}
          />
        )}
      </Row>
      {editable && asking && (
        <View gap="$sm">
          <Problem text={task.problem} />
          <Button label="Remove this rule" disabled={task.blocked} onPress={remove} />
        </View>
      )}
    </Panel>
  );
}
