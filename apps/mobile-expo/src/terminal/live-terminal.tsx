import { newKey } from "@compa/client";
import { TerminalEnd } from "@compa/client/terminal";
import { useMedia, useTheme, useThemeName, View } from "@tamagui/core";
import { type ComponentType, type ReactNode, useCallback, useEffect, useRef, useState } from "react";
import { useApp, useAppState, useHost } from "../state/context.ts";
import { Button } from "../ui/button.tsx";
import { Fill, Row } from "../ui/layout.tsx";
import { Problem } from "../ui/message.tsx";
import { Body } from "../ui/text.tsx";
import { KeyRow } from "./key-row.tsx";
import { withControl } from "./keys.ts";
import type { Emulator, EmulatorProps, Report } from "./messages.ts";

function useLook(emulator: Emulator | undefined, screenReader: boolean): void {
  const font = useHost().fonts.mono;
  const scheme = useThemeName() === "dark" ? "dark" : "light";
  const theme = useTheme();
  const [background, foreground, cursor] = [theme.surface.val, theme.color.val, theme.accentText.val];
  useEffect(() => {
    emulator?.take({ kind: "look", look: { scheme, background, foreground, cursor, font, screenReader } });
  }, [emulator, scheme, background, foreground, cursor, font, screenReader]);
}

interface LiveTerminalProps {
  id: string;
  Canvas: ComponentType<EmulatorProps>;
  screenReader: boolean;
  onNew(): void;
}

/** One terminal: its emulator, joined to the bridge, and its keys. */
export function LiveTerminal({ id, Canvas, screenReader, onNew }: LiveTerminalProps): ReactNode {
  const { link } = useApp();
  const { runtime, page } = useHost();
  const { wide } = useMedia();
  // Unset when the connection is replaced.
  const linked = useAppState(({ view }) => view.device !== undefined);
  const [ready, setReady] = useState<{ emulator: Emulator; touch: boolean }>();
  const [ended, setEnded] = useState<{ exitCode?: number }>();
  const [problem, setProblem] = useState<string>();
  const [control, setControl] = useState(false);
  const live = useRef<{ end?: TerminalEnd; control: boolean }>({ control: false }).current;
  const emulator = ready?.emulator;

  const hold = useCallback(
    (held: boolean) => {
      live.control = held;
      setControl(held);
    },
    [live],
  );
  const onReport = useCallback(
    (report: Report, from: Emulator) => {
      if (report.kind === "ready") setReady({ emulator: from, touch: report.touch });
      if (report.kind === "size") live.end?.resize(report.size);
      if (report.kind === "drawn") live.end?.drawn(report.length);
      if (report.kind !== "input") return;
      const controlled = live.control ? withControl(report.text) : undefined;
      if (controlled) hold(false);
      live.end?.type(controlled ?? report.text);
    },
    [live, hold],
  );

  useEffect(() => {
    if (!emulator || !linked) return;
    const end = new TerminalEnd(link.connection, id, newKey(runtime), {
      output: (text, size) => emulator.take({ kind: "output", text, size }),
      ended(exitCode) {
        live.end = undefined;
        setEnded({ exitCode });
      },
      problem: setProblem,
    });
    live.end = end;
    return () => {
      live.end = undefined;
      end.close();
    };
  }, [emulator, linked, link, id, runtime, live]);
  // After the above, since a look is answered with the size.
  useLook(linked ? emulator : undefined, screenReader);

  const paste = page?.paste;
  return (
    <Fill>
      <Fill position="relative">
        <Canvas onReport={onReport} />
      </Fill>
      {problem && !ended && (
        <View padding="$sm">
          <Problem text={problem} />
        </View>
      )}
      {ended ? (
        <Row padding="$md" justifyContent="space-between" borderTopWidth="$line" borderColor="$border">
          <Body role="status" muted>
            {ended.exitCode ? `The shell ended with code ${ended.exitCode}.` : "The shell has ended."}
          </Body>
          <Button label="Start another" tone="primary" onPress={onNew} />
        </Row>
      ) : wide && !ready?.touch ? (
        <Body kind="caption" muted paddingHorizontal="$md" paddingVertical="$xs">
          To leave the terminal by keyboard, press Esc and then Tab.
        </Body>
      ) : (
        <KeyRow
          control={control}
          onControl={() => hold(!control)}
          onKey={(text) => emulator?.take({ kind: "key", text })}
          onPaste={paste && (() => void paste().then((text) => emulator?.take({ kind: "paste", text })))}
        />
      )}
    </Fill>
  );
}
