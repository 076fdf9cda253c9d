import { View } from "@tamagui/core";
import type { ReactNode } from "react";
import { Control } from "../ui/button.tsx";
import { Row } from "../ui/layout.tsx";
import { Body } from "../ui/text.tsx";
import { ARROWS, ESCAPE, INTERRUPT, type Key, SYMBOLS, TAB } from "./keys.ts";

interface CapProps extends Pick<Key, "name" | "face"> {
  /** Only for a key that stays down. */
  held?: boolean;
  onPress(): void;
}

function Cap({ name, face, held, onPress }: CapProps): ReactNode {
  return (
    <Control
      label={name}
      aria-pressed={held}
      tone={held ? "primary" : "neutral"}
      flex={1}
      flexBasis={0}
      minHeight="$step"
      justifyContent="center"
      borderRadius="$sm"
      onPress={onPress}
    >
      <Body
        kind={face.length > 1 ? "caption" : undefined}
        fontWeight="$medium"
        color={held ? "$onAccent" : "$color"}
        userSelect="none"
      >
        {face}
      </Body>
    </Control>
  );
}

interface KeyRowProps {
  control: boolean;
  onControl(): void;
  onKey(text: string): void;
  onPaste?(): void;
}

const HALF = { gap: "$xs", flexGrow: 1, flexBasis: 300 } as const;

/** The keys that a phone's keyboard lacks or hides. In one line where there is room, else in two. */
export function KeyRow({ control, onControl, onKey, onPaste }: KeyRowProps): ReactNode {
  const cap = ({ name, face, text }: Key): ReactNode => (
    <Cap key={name} name={name} face={face} onPress={() => onKey(text)} />
  );
  return (
    <View
      role="group"
      aria-label="Terminal keys"
      flexDirection="row"
      flexWrap="wrap"
      gap="$xs"
      padding="$xs"
      borderTopWidth="$line"
      borderColor="$border"
      // The focus stays in the terminal, and so the keyboard stays up.
      onMouseDown={(event) => event.preventDefault()}
    >
      <Row {...HALF}>
        {SYMBOLS.map(cap)}
        {onPaste && <Cap name="Paste" face="Paste" onPress={onPaste} />}
      </Row>
      <Row {...HALF}>
        {[ESCAPE, TAB].map(cap)}
        <Cap name="Ctrl" face="Ctrl" held={control} onPress={onControl} />
        {[INTERRUPT, ...ARROWS].map(cap)}
      </Row>
    </View>
  );
}
