import { View } from "@tamagui/core";
import type { ReactNode } from "react";
import { Row } from "../../ui/layout.tsx";
import { Scroll } from "../../ui/scroll.tsx";
import { Body, Heading } from "../../ui/text.tsx";
import { SmallButton } from "../rows.tsx";
import type { Command } from "./commands.ts";
import { Keys } from "./keys.tsx";
import { Sheet } from "./sheet.tsx";

export function Help({ commands, onClose }: { commands: readonly Command[]; onClose(): void }): ReactNode {
  return (
    <Sheet label="Keyboard shortcuts" onClose={onClose}>
      <Row padding="$md" paddingLeft="$xl" justifyContent="space-between">
        <Heading level={2}>Keyboard shortcuts</Heading>
        <SmallButton label="Close" icon="cross" onPress={onClose} />
      </Row>
      <Scroll label="Shortcuts">
        <View paddingHorizontal="$xl" paddingBottom="$lg">
          {commands.map(
            ({ label, keys }) =>
              keys && (
                <Row key={label} minHeight="$row" justifyContent="space-between">
                  <Body kind="small">{label}</Body>
                  <Keys keys={keys} />
                </Row>
              ),
          )}
          <Body kind="caption" muted paddingTop="$md">
            Letters work while you are not typing. No shortcut answers a request: go to it, Tab to Deny or Allow, and
            press Enter.
          </Body>
        </View>
      </Scroll>
    </Sheet>
  );
}
