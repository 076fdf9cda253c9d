import type { SlashCommand } from "@compa/proto/driven";
import { View } from "@tamagui/core";
import type { ReactNode } from "react";
import { oneLine } from "../card/summary.ts";
import { useFoundFiles } from "../files/use-found-files.ts";
import { Control } from "../ui/button.tsx";
import { Icon } from "../ui/icon.tsx";
import { Body } from "../ui/text.tsx";
import type { OpenWord } from "./typing.ts";

/** As many as fit above a phone's keyboard. */
const SHOWN = 5;

export interface Suggestion {
  value: string;
  title: string;
  detail: string;
}

/** What a driven agent takes beside plain words. */
export interface Extras {
  workspace: string;
  commands: readonly SlashCommand[];
}

export function useSuggestions(word: OpenWord | undefined, extras: Extras | undefined): Suggestion[] {
  const paths = useFoundFiles(extras?.workspace, word?.sign === "@" ? word.query : undefined);
  if (!word || !extras) return [];
  if (word.sign === "@") {
    return paths.slice(0, SHOWN).map((path) => {
      const slash = path.lastIndexOf("/");
      return { value: path, title: path.slice(slash + 1), detail: path.slice(0, Math.max(0, slash)) };
    });
  }
  const place = ({ name }: SlashCommand): number => name.toLowerCase().indexOf(word.query.toLowerCase());
  return extras.commands
    .filter((command) => place(command) >= 0)
    .sort((a, b) => place(a) - place(b))
    .slice(0, SHOWN)
    .map(({ name, hint, description }) => ({
      value: name,
      title: `/${name}`,
      detail: [hint, description].filter(Boolean).join(" · "),
    }));
}

interface SuggestionsProps {
  /** Each option's id is this, a dash and its position. */
  id: string;
  word: OpenWord;
  suggestions: readonly Suggestion[];
  active: number;
  onChoose(value: string): void;
}

export function Suggestions({ id, word, suggestions, active, onChoose }: SuggestionsProps): ReactNode {
  return (
    <View
      id={id}
      role="menu"
      aria-label="Suggestions"
      padding="$xs"
      borderRadius="$lg"
      borderWidth="$line"
      borderColor="$border"
      backgroundColor="$surface"
    >
      {suggestions.map(({ value, title, detail }, position) => (
        <Control
          key={value}
          id={`${id}-${position}`}
          role="menuitem"
          label={oneLine(`${title} ${detail}`)}
          aria-current={position === active}
          tabIndex={-1}
          tone={position === active ? "neutral" : "quiet"}
          minHeight="$step"
          paddingHorizontal="$md"
          borderRadius="$md"
          onPress={() => onChoose(value)}
        >
          {word.sign === "@" && <Icon name="read" size="iconSmall" />}
          <Body kind="small" fontWeight="$medium" numberOfLines={1}>{`${oneLine(title)} `}</Body>
          <Body kind="caption" muted numberOfLines={1} flex={1} flexBasis={0}>
            {oneLine(detail)}
          </Body>
        </Control>
      ))}
    </View>
  );
}
