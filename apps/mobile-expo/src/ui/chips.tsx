import { View } from "@tamagui/core";
import type { ReactNode } from "react";
import { Control } from "./button.tsx";
import { Row } from "./layout.tsx";
import { Body } from "./text.tsx";

export interface Chip<Value> {
  value: Value;
  label: string;
}

interface ChipsProps<Value> {
  label: string;
  chips: readonly Chip<Value>[];
  chosen: Value | undefined;
  onChoose(value: Value): void;
}

/** One of a few short choices, under a caption. */
export function Chips<Value>({ label, chips, chosen, onChoose }: ChipsProps<Value>): ReactNode {
  return (
    <View gap="$xs">
      <Body kind="caption" muted fontWeight="$medium">
        {label}
      </Body>
      <Row role="radiogroup" aria-label={label} flexWrap="wrap">
        {chips.map((chip) => (
          <Control
            key={String(chip.value)}
            role="radio"
            label={chip.label}
            aria-checked={chip.value === chosen}
            minHeight="$step"
            maxWidth="100%"
            paddingHorizontal="$md"
            borderRadius="$md"
            borderWidth="$line"
            borderColor={chip.value === chosen ? "$accent" : "$border"}
            backgroundColor={chip.value === chosen ? "$accentSoft" : "$surface"}
            onPress={() => onChoose(chip.value)}
          >
            <Body kind="small" fontWeight="$medium" color={chip.value === chosen ? "$accentText" : "$color"}>
              {chip.label}
            </Body>
          </Control>
        ))}
      </Row>
    </View>
  );
}
