import { newKey } from "@compa/client";
import { type Terminal, TerminalService } from "@compa/proto/terminal";
import { View } from "@tamagui/core";
import { type ComponentType, type ReactNode, useCallback, useEffect, useState } from "react";
import { useApp, useAppState, useHost } from "../state/context.ts";
import { Button, Control, IconButton, TextButton } from "../ui/button.tsx";
import { NotFetched, useFetched, useTask } from "../ui/fetched.tsx";
import { Fill, Row } from "../ui/layout.tsx";
import { CentredMessage, Problem } from "../ui/message.tsx";
import { useCannot } from "../ui/scope.ts";
import { Body } from "../ui/text.tsx";
import { LiveTerminal } from "./live-terminal.tsx";
import type { EmulatorProps } from "./messages.ts";

const { listTerminals, openTerminal, closeTerminal } = TerminalService.method;
const BAR = { paddingHorizontal: "$sm", gap: "$xs", borderBottomWidth: "$line", borderColor: "$border" } as const;

function Tab({ label, chosen, onPress }: { label: string; chosen: boolean; onPress(): void }): ReactNode {
  return (
    <Control
      label={label}
      aria-pressed={chosen}
      flexShrink={1}
      minHeight="$tile"
      paddingHorizontal="$md"
      borderRadius="$md"
      backgroundColor={chosen ? "$accentSoft" : undefined}
      onPress={onPress}
    >
      <Body kind="small" fontWeight="$medium" numberOfLines={1} color={chosen ? "$accentText" : "$muted"}>
        {label}
      </Body>
    </Control>
  );
}

interface TerminalsProps {
  workspace: string;
  listed: Terminal[];
  Canvas: ComponentType<EmulatorProps>;
}

function Terminals({ workspace, listed, Canvas }: TerminalsProps): ReactNode {
  const { link } = useApp();
  const { runtime } = useHost();
  const task = useTask();
  const [terminals, setTerminals] = useState(listed);
  const [chosenId, choose] = useState<string>();
  const [closing, setClosing] = useState(false);
  const [screenReader, setScreenReader] = useState(false);
  const chosen = terminals.find(({ id }) => id === chosenId) ?? terminals.at(-1);

  const open = (inPlaceOf?: Terminal): void =>
    task.run(async () => {
      const { terminal } = await link.connection.call(openTerminal, { key: newKey(runtime), workspace });
      if (terminal) setTerminals((all) => [...all.filter((other) => other !== inPlaceOf), terminal]);
      choose(undefined);
    });
  const close = (terminal: Terminal): void =>
    task.run(async () => {
      setClosing(false);
      await link.connection.call(closeTerminal, { id: terminal.id });
      setTerminals((all) => all.filter((other) => other !== terminal));
    });
  // biome-ignore lint/correctness/useExhaustiveDependencies: only on arrival, so that closing the last opens no other.
  useEffect(() => {
    if (listed.length === 0) open();
  }, []);

  if (!chosen) {
    return (
      <CentredMessage
        icon="shell"
        title={task.busy ? "Starting a shell" : "No terminal is open"}
        advice="It runs as you, in this workspace, and keeps running while you are away."
      >
        <Problem text={task.problem} />
        <Button label="New terminal" tone="primary" disabled={task.blocked} onPress={() => open()} />
      </CentredMessage>
    );
  }
  return (
    <Fill>
      <Row {...BAR}>
        <Row role="group" aria-label="Terminals" flex={1} flexBasis={0} minWidth="$none" gap="$none" flexWrap="wrap">
          {terminals.map(({ id, shell }, index) => (
            <Tab
              key={id}
              label={id === chosen.id ? `${index + 1} ${shell}` : String(index + 1)}
              chosen={id === chosen.id}
              onPress={() => choose(id)}
            />
          ))}
        </Row>
        <IconButton label="New terminal" icon="plus" disabled={task.blocked} onPress={() => open()} />
        <IconButton
          label="Screen reader mode"
          icon="eye"
          aria-pressed={screenReader}
          tone={screenReader ? "primary" : "quiet"}
          onPress={() => setScreenReader(!screenReader)}
        />
        <IconButton label="Close terminal" icon="bin" aria-expanded={closing} onPress={() => setClosing(!closing)} />
      </Row>
      {closing && (
        <Row {...BAR} paddingLeft="$md" paddingVertical="$xs">
          <Body role="alert" kind="small" flex={1} flexBasis={0}>
            Closing ends all that runs in it.
          </Body>
          <TextButton label="Keep it" onPress={() => setClosing(false)} />
          <TextButton label="Close it" disabled={task.blocked} onPress={() => close(chosen)} />
        </Row>
      )}
      {task.problem && (
        <View padding="$sm">
          <Problem text={task.problem} />
        </View>
      )}
      <LiveTerminal
        key={chosen.id}
        id={chosen.id}
        Canvas={Canvas}
        screenReader={screenReader}
        onNew={() => task.blocked || open(chosen)}
      />
    </Fill>
  );
}

function Gate({ workspace, granted }: { workspace: string; granted: boolean }): ReactNode {
  const { link } = useApp();
  const { loadEmulator } = useHost();
  const fetched = useFetched(
    useCallback(async () => {
      const { terminals } = await link.connection.call(listTerminals, { workspace });
      const Canvas = await loadEmulator().catch(() => {
        throw new Error("Check the link to the computer, then reload this page.");
      });
      return { listed: terminals, Canvas };
    }, [link, workspace, loadEmulator]),
  );
  if (fetched.value) return <Terminals workspace={workspace} {...fetched.value} />;
  if (granted || !fetched.problem) return <NotFetched what="the terminal" fetched={fetched} />;
  // The bridge's refusal names the command, or says why there is none.
  return (
    <CentredMessage icon="shell" title="No terminal on this device" advice={fetched.problem.replaceAll('"', "`")} />
  );
}

/** This device's terminals in a workspace. It opens one if there is none, fills its box, and takes the focus. */
export function TerminalView({ workspace }: { workspace: string }): ReactNode {
  const granted = useAppState(({ view }) => view.device?.terminal === true);
  const cannot = useCannot("open a terminal");
  return (
    <Fill backgroundColor="$surface">
      {cannot ? (
        <CentredMessage icon="eye" title="No terminal on this device" advice={cannot} />
      ) : (
        <Gate key={`${granted} ${workspace}`} workspace={workspace} granted={granted} />
      )}
    </Fill>
  );
}
