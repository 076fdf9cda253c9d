import { type TamaguiElement, View } from "@tamagui/core";
import { type ReactNode, useRef, useState } from "react";
import { oneLine } from "../card/summary.ts";
import { useAppState } from "../state/context.ts";
import { Control, TextButton } from "../ui/button.tsx";
import { Choice } from "../ui/choice.tsx";
import type { Fetched } from "../ui/fetched.tsx";
import { Icon, type IconName } from "../ui/icon.tsx";
import { Row } from "../ui/layout.tsx";
import { Note, Problem } from "../ui/message.tsx";
import { Body } from "../ui/text.tsx";

interface PickerProps {
  label: string;
  icon: IconName;
  value: string;
  /** It stays unfolded, since nothing is chosen yet. */
  needed?: boolean;
  onOpen?(): void;
  children(fold: () => void): ReactNode;
}

/** A row that shows one choice, and unfolds to change it. */
export function Picker({ label, icon, value, needed, onOpen, children }: PickerProps): ReactNode {
  const [unfolded, setUnfolded] = useState(false);
  const row = useRef<TamaguiElement>(null);
  const open = unfolded || Boolean(needed);
  const fold = (): void => {
    setUnfolded(false);
    row.current?.focus();
  };
  return (
    <View>
      <Control
        ref={row}
        label={`${label}: ${oneLine(value)}`}
        aria-expanded={open}
        tone="quiet"
        gap="$md"
        paddingHorizontal="$md"
        onPress={() => {
          setUnfolded(!open);
          onOpen?.();
        }}
      >
        <Icon name={icon} />
        <Body muted flexShrink={0}>{`${label} `}</Body>
        <Body fontWeight="$medium" numberOfLines={1} flex={1} flexBasis={0} textAlign="right">
          {oneLine(value)}
        </Body>
        <Icon name={open ? "unfolded" : "forward"} size="iconSmall" colour="borderStrong" />
      </Control>
      {open && (
        <View marginVertical="$xs" padding="$md" gap="$sm" borderRadius="$lg" backgroundColor="$sunken">
          {children(fold)}
        </View>
      )}
    </View>
  );
}

interface OptionsProps {
  label: string;
  options: readonly { id: string; name: string; description?: string }[];
  chosen: string | undefined;
  disabled?: boolean;
  onChoose(id: string): void;
}

export function Options({ label, options, chosen, disabled, onChoose }: OptionsProps): ReactNode {
  return (
    <View role="radiogroup" aria-label={label} gap="$sm">
      {options.map(({ id, name, description }) => (
        <Row key={id}>
          <Choice
            quiet
            role="radio"
            label={name}
            description={description}
            checked={id === chosen}
            disabled={disabled}
            onPress={() => onChoose(id)}
          />
        </Row>
      ))}
    </View>
  );
}

/** Stands in for a picker's options. */
export function Awaited({ fetched, words }: { fetched: Fetched<unknown>; words: string }): ReactNode {
  const offline = useAppState(({ view }) => view.link.kind === "offline");
  if (offline) return <Note icon="offline" text="The choices appear once the link is back." />;
  if (!fetched.problem) return <Note icon="clock" text={words} />;
  return (
    <>
      <Problem text={fetched.problem} />
      <TextButton label="Try again" alignSelf="flex-start" onPress={fetched.reload} />
    </>
  );
}
