import { View } from "@tamagui/core";
import type { ReactNode } from "react";
import { IconButton } from "../ui/button.tsx";
import { Caption } from "../ui/choice.tsx";
import { Panel, Row } from "../ui/layout.tsx";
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
    <Row>
      <Row flex={1} flexBasis={0} cursor="pointer" onPress={onPress} accessible={false}>
        <Caption label={label} description={description} />
      </Row>
      <IconButton
        label={label}
        aria-description={description}
        icon="forward"
        marginVertical="$-xs"
        marginRight="$-md"
        onPress={onPress}
      />
    </Row>
  );
}
