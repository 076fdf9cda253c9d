import { View } from "@tamagui/core";
import type { ReactNode } from "react";
import { Control } from "./button.tsx";
import { Icon } from "./icon.tsx";
import { Body } from "./text.tsx";
import { Visible } from "./visible.tsx";

interface ChoiceProps {
  label: string;
  description?: string;
  checked: boolean;
  disabled?: boolean;
  onPress(): void;
}

export function Caption({ label, description }: Pick<ChoiceProps, "label" | "description">): ReactNode {
  return (
    <View flex={1} flexBasis={0} minWidth="$none" gap="$hair">
      <Body fontWeight="$medium">
        <Visible text={label} />
      </Body>
      {description ? (
        <Body kind="small" muted>
          <Visible text={description} />
        </Body>
      ) : null}
    </View>
  );
}

interface TickProps extends ChoiceProps {
  role: "radio" | "checkbox";
  /** For a long list in which most are ticked: no frame, and it fills its row. */
  quiet?: boolean;
}

export function Choice({ checked, description, quiet, ...control }: TickProps): ReactNode {
  return (
    <Control
      {...control}
      aria-checked={checked}
      aria-description={description}
      gap="$md"
      {...(quiet
        ? { flex: 1, flexBasis: 0, minWidth: "$none" }
        : {
            padding: "$md",
            borderWidth: "$line",
            borderColor: checked ? "$accent" : "$border",
            backgroundColor: checked ? "$accentSoft" : "$surface",
          })}
    >
      <View
        width="$mark"
        height="$mark"
        alignItems="center"
        justifyContent="center"
        borderRadius={control.role === "radio" ? "$round" : "$sm"}
        borderWidth="$line"
        borderColor={checked ? "$accent" : "$borderStrong"}
        backgroundColor={checked ? "$accent" : "$surface"}
      >
        {checked && <Icon name="check" size="iconSmall" colour="onAccent" />}
      </View>
      <Caption label={control.label} description={description} />
    </Control>
  );
}

export function Switch({ checked, description, ...control }: ChoiceProps): ReactNode {
  return (
    <Control {...control} role="switch" aria-checked={checked} aria-description={description} gap="$lg">
      <Caption label={control.label} description={description} />
      <View
        width="$switch"
        padding="$hair"
        borderRadius="$round"
        alignItems={checked ? "flex-end" : "flex-start"}
        backgroundColor={checked ? "$accent" : "$borderStrong"}
      >
        <View width="$mark" height="$mark" borderRadius="$round" backgroundColor="$onAccent" />
      </View>
    </Control>
  );
}
