import { useEvent, View } from "@tamagui/core";
import { type ReactNode, useEffect } from "react";
import { createKeybindingsHandler } from "tinykeys";
import { Row } from "../../ui/layout.tsx";
import { Body } from "../../ui/text.tsx";
import type { Command } from "./commands.ts";
import { isTyping } from "./focus.ts";

const APPLE = /Mac|iPad/.test(navigator.platform);
const NAMES: Record<string, string> = { $mod: APPLE ? "⌘" : "Ctrl", Control: "Ctrl", Backquote: "`" };

const isPlain = (keys: string): boolean => !/\+|F\d/.test(keys);

/** A shell has its own use for Ctrl with a letter. */
function belongsToShell(event: KeyboardEvent): boolean {
  const inTerminal = event.target instanceof Element && event.target.closest("#pane-terminal");
  return Boolean(inTerminal) && event.ctrlKey && !event.shiftKey && event.code !== "Backquote";
}

/** Keys with no modifier count only outside a text box, and only if what has the focus did not take them. */
export function useShortcuts(commands: readonly Command[]): void {
  const run = useEvent((keys: string, event: KeyboardEvent) => {
    const command = commands.find((listed) => listed.keys === keys);
    if (!command?.run) return;
    event.preventDefault();
    event.stopPropagation();
    command.run();
  });
  const all = commands.flatMap(({ keys }) => keys ?? []).join("\n");
  useEffect(() => {
    const listen = (plain: boolean, wanted: (event: KeyboardEvent) => boolean): (() => void) => {
      const bindings = all
        .split("\n")
        .filter((keys) => isPlain(keys) === plain)
        // Which characters take Shift depends on the keyboard.
        .flatMap((keys) =>
          (/^\W$/.test(keys) ? [keys, `Shift+${keys}`] : [keys]).map((press) => [
            press,
            (event: KeyboardEvent) => run(keys, event),
          ]),
        );
      const handle = createKeybindingsHandler(Object.fromEntries(bindings));
      const listener = (event: KeyboardEvent): void => {
        if (!event.isComposing && !event.repeat && !document.querySelector("dialog[open]") && wanted(event))
          handle(event);
      };
      addEventListener("keydown", listener, !plain);
      return () => removeEventListener("keydown", listener, !plain);
    };
    const stops = [
      listen(true, (event) => !event.defaultPrevented && !isTyping(event.target)),
      listen(false, (event) => !belongsToShell(event)),
    ];
    return () => {
      for (const stop of stops) stop();
    };
  }, [all, run]);
}

/** Keys as they are printed on a keyboard. */
export function Keys({ keys }: { keys: string }): ReactNode {
  return (
    <Row gap="$xs" flexShrink={0}>
      {keys
        .split(/( )|\+/)
        .filter(Boolean)
        .map((key) =>
          key === " " ? (
            <Body key={key} kind="caption" muted>
              then
            </Body>
          ) : (
            <View
              key={key}
              minWidth="$mark"
              alignItems="center"
              paddingHorizontal="$xs"
              borderWidth="$line"
              borderColor="$controlActive"
              borderRadius="$sm"
            >
              <Body kind="caption" muted fontWeight="$medium">
                {NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key)}
              </Body>
            </View>
          ),
        )}
    </Row>
  );
}
