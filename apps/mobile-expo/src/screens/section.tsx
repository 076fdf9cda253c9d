import { View } from "@tamagui/core";
import type { ReactNode } from "react";
import { Control } from "../ui/button.tsx";
import { Caption } from "../ui/choice.tsx";
import { Icon } from "../ui/icon.tsx";
import { Panel } from "../ui/layout.tsx";
import { Heading } from "../ui/text.tsx";

export function Section({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <View gap="$sm" paddingBottom="$xl">
      <Heading level={2} kind="caption" strong muted paddingHorizontal="$lg">
        {title}
      </Heading>
      <Panel>{children}</Panel>
    </View>
  );
}

interface LinkRowProps {
  label: string;
  description?: string;
  onPress(): void;
}

/** A row of a section that opens another screen. */
export function LinkRow({ label, description, onPress }: LinkRowProps): ReactNode {
  return (
    <Control label={label} aria-description={description} gap="$lg" onPress={onPress}>
      <Caption label={label} description={description} />
      <Icon name="forward" />
    </Control>
  );
}
