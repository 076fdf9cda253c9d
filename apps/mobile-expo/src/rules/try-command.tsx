import { RuleService, type TestCommandResponse } from "@compa/proto/rule";
import { View } from "@tamagui/core";
import { type ReactNode, useState } from "react";
import { LevelMark } from "../card/level.tsx";
import { useApp } from "../state/context.ts";
import { Button } from "../ui/button.tsx";
import { Chips } from "../ui/chips.tsx";
import { useTask } from "../ui/fetched.tsx";
import { Icon } from "../ui/icon.tsx";
import { Fill, Row } from "../ui/layout.tsx";
import { Warning } from "../ui/message.tsx";
import { RuleWords } from "../ui/rule-words.tsx";
import { Body } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";
import { decisionLook, type Known, workspaceChips } from "./choices.ts";

function Verdict({ verdict }: { verdict: TestCommandResponse }): ReactNode {
  const { icon, colour, outcome } = decisionLook(verdict.decision);
  return (
    <View gap="$xs" padding="$md" borderRadius="$md" backgroundColor="$sunken">
      <Row>
        <Icon name={icon} colour={colour} />
        <Body strong flexGrow={1}>{`${outcome} `}</Body>
        <LevelMark plain level={verdict.level} />
      </Row>
      <Body kind="small" muted>
        <RuleWords text={verdict.words} />
      </Body>
    </View>
  );
}

interface TryCommandProps {
  known: Known;
  limitedTo: readonly string[];
  /** Changes with the rules, so that a verdict from before is not shown. */
  version: string;
}

export function TryCommand({ known, limitedTo, version }: TryCommandProps): ReactNode {
  const { host, link } = useApp();
  const task = useTask();
  const [input, setInput] = useState({ command: "", workspace: limitedTo[0] ?? known.workspaces[0] ?? "", agent: "" });
  const [tried, setTried] = useState<{ input: typeof input; version: string; verdict: TestCommandResponse }>();
  const change = (part: Partial<typeof input>): void => setInput({ ...input, ...part });
  const send = (): void =>
    task.run(async () =>
      setTried({ input, version, verdict: await link.connection.call(RuleService.method.testCommand, input) }),
    );
  const workspaces = workspaceChips(known, limitedTo, "Elsewhere");
  return (
    <>
      <Row alignItems="flex-end">
        <Fill>
          <host.TextBox
            verbatim
            label="Command to try"
            placeholder="git push"
            value={input.command}
            onChange={(command) => change({ command })}
          />
        </Fill>
        <Button label="Try" disabled={task.blocked || !input.command.trim()} onPress={send} />
      </Row>
      <View role="status" aria-label="What the rules say" aria-live="polite">
        {task.problem ? (
          <Warning>
            <Visible text={task.problem} />
          </Warning>
        ) : tried?.input === input && tried.version === version ? (
          <Verdict verdict={tried.verdict} />
        ) : (
          <Body kind="small" muted>
            See what the rules would say. Nothing is run.
          </Body>
        )}
      </View>
      {workspaces.length > 1 && (
        <Chips label="In" chips={workspaces} chosen={input.workspace} onChoose={(workspace) => change({ workspace })} />
      )}
      {known.agents.length > 0 && (
        <Chips
          label="By"
          chips={[{ value: "", label: "Another agent" }, ...known.agents]}
          chosen={input.agent}
          onChoose={(agent) => change({ agent })}
        />
      )}
    </>
  );
}
