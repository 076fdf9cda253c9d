import { isBusy } from "@compa/client";
import { DrivenService } from "@compa/proto/driven";
import { AgentProcess, type Driven, type Session } from "@compa/proto/session";
import { View } from "@tamagui/core";
import { type ReactNode, useState } from "react";
import { ControlPicker } from "../start/control-pickers.tsx";
import { useApp } from "../state/context.ts";
import { Button } from "../ui/button.tsx";
import { useTask } from "../ui/fetched.tsx";
import { Fill, Page, Panel, Row } from "../ui/layout.tsx";
import { Note, Problem } from "../ui/message.tsx";
import { useCannot } from "../ui/scope.ts";
import { Scroll } from "../ui/scroll.tsx";
import { Body, Mono } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";
import { stopSession } from "./stop-session.ts";
import { usageFacts } from "./usage.ts";
import { useControls } from "./use-controls.ts";

interface DetailsProps {
  session: Session;
  driven: Driven;
  onClose(): void;
}

function Facts({ facts }: { facts: Record<string, string> }): ReactNode {
  return (
    <Panel gap="$sm">
      {Object.entries(facts)
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <Row key={name} alignItems="flex-start">
            <Body kind="small" muted width="$label" flexShrink={0}>{`${name} `}</Body>
            <Body kind="small" userSelect="text" flex={1} flexBasis={0}>
              <Visible text={value} />
            </Body>
          </Row>
        ))}
    </Panel>
  );
}

/** Each shows what the bridge says is in force, never what was just asked for. */
function ModelAndMode({ session, driven }: Omit<DetailsProps, "onClose">): ReactNode {
  const { link } = useApp();
  const controls = useControls(session);
  const task = useTask();
  const { setModel, setMode } = DrivenService.method;
  return (
    <>
      <Panel padding="$xs" gap="$none">
        <ControlPicker
          kind="model"
          controls={controls}
          chosen={{ id: driven.modelId, name: driven.model }}
          disabled={task.blocked}
          onChoose={(model) => task.run(() => link.connection.call(setModel, { session: session.id, model }))}
        />
        <ControlPicker
          kind="mode"
          controls={controls}
          chosen={{ id: driven.modeId, name: session.mode || "Not reported", approvesItself: driven.approvesItself }}
          disabled={task.blocked}
          onChoose={(mode) => task.run(() => link.connection.call(setMode, { session: session.id, mode }))}
        />
      </Panel>
      {task.busy && <Note icon="clock" text="Asking the agent to change." />}
      <Problem text={task.problem} />
    </>
  );
}

function DeskCommand({ command }: { command: string }): ReactNode {
  const { page } = useApp().host;
  const [copied, setCopied] = useState(false);
  return (
    <Panel>
      <Body role="status" kind="small" muted>
        {`${copied ? "Copied. " : ""}Run this in a terminal on the computer:`}
      </Body>
      <Mono userSelect={page ? "all" : "text"}>
        <Visible code text={command} />
      </Mono>
      {page && <Button label="Copy" onPress={() => void page.copy(command).then(setCopied)} />}
    </Panel>
  );
}

function Endings({ session, driven, onClose }: DetailsProps): ReactNode {
  const app = useApp();
  const task = useTask();
  const [command, setCommand] = useState("");
  const running = session.driven && driven.process !== AgentProcess.ENDED;
  const handOver = async (): Promise<void> =>
    setCommand((await app.link.connection.call(DrivenService.method.handOverSession, { session: session.id })).command);
  return (
    <View gap="$sm">
      {command ? <DeskCommand command={command} /> : null}
      {driven.canHandOver && !command && (
        <Button
          label="Continue at the desk"
          icon="computer"
          disabled={task.blocked}
          onPress={() => task.run(handOver)}
        />
      )}
      {running && (
        <>
          <Button
            label="Stop session"
            icon="stop"
            disabled={task.blocked}
            onPress={() => {
              stopSession(app, session.id);
              onClose();
            }}
          />
          <Note
            icon="info"
            text={`${driven.canHandOver ? "Either" : "This"} ends ${isBusy(session) ? "the turn, " : ""}the agent and all that it started. Its files and history stay.`}
          />
        </>
      )}
      <Problem text={task.problem} />
    </View>
  );
}

/** What a driven session runs with and has used, and the ways to end it. */
export function Details(props: DetailsProps): ReactNode {
  const { session, driven } = props;
  const cannot = useCannot("change or stop this session");
  const fixed = cannot ? { Model: driven.model, Mode: session.mode } : undefined;
  const facts = { Agent: session.agentLabel, ...fixed, Folder: session.workspace, Branch: driven.branch };
  return (
    <Fill>
      <Scroll label="Details">
        <Page paddingTop="$sm" paddingBottom="$thumb" gap="$lg">
          {!cannot && session.driven && <ModelAndMode session={session} driven={driven} />}
          <Facts facts={{ ...facts, ...usageFacts(driven.usage) }} />
          {cannot ? <Note icon="eye" text={cannot} /> : <Endings {...props} />}
        </Page>
      </Scroll>
    </Fill>
  );
}
