import { View } from "@tamagui/core";
import type { ReactNode } from "react";
import { useSteady } from "../card/use-steady.ts";
import { Button, type ControlProps, IconButton } from "../ui/button.tsx";
import { Fill, Row } from "../ui/layout.tsx";
import { Problem } from "../ui/message.tsx";
import { Scroll } from "../ui/scroll.tsx";
import { Heading } from "../ui/text.tsx";
import { useFocus } from "./use-focus.ts";

interface SheetProps {
  title: string;
  /** One of its text boxes takes the keyboard, which otherwise goes to the title. */
  typing?: boolean;
  problem?: string;
  /** Stays in sight under the rest, which scrolls. */
  action?: ReactNode;
  onClose(): void;
  children?: ReactNode;
}

/** A form at the foot of its pane, in thumb reach. What it is about stays readable above it. */
export function Sheet({ title, typing, problem, action, onClose, children }: SheetProps): ReactNode {
  const heading = useFocus(!typing);
  return (
    <View
      role="group"
      aria-label={title}
      flexShrink={1}
      minHeight="$none"
      maxHeight="$sheet"
      paddingBottom="$lg"
      borderTopWidth="$line"
      borderColor="$borderStrong"
      backgroundColor="$surface"
      onKeyDown={(event) => event.key === "Escape" && !event.nativeEvent.isComposing && onClose()}
    >
      <Row paddingLeft="$lg" paddingRight="$xs" paddingTop="$xs">
        <Fill>
          <Heading ref={heading} level={2} tabIndex={-1} fontSize="$body" numberOfLines={2}>
            {title}
          </Heading>
        </Fill>
        <IconButton label="Close" icon="cross" onPress={onClose} />
      </Row>
      <Scroll label={`${title}, details`}>
        <View gap="$sm" paddingHorizontal="$lg" paddingVertical="$xs">
          <Problem text={problem} />
          {children}
        </View>
      </Scroll>
      {action && (
        <View paddingHorizontal="$lg" paddingTop="$sm">
          {action}
        </View>
      )}
    </View>
  );
}

/** For what destroys work. It ignores the tap that was aimed at whatever stood there before `shown` did. */
export function Confirm({ shown, disabled, ...button }: ControlProps & { shown: string }): ReactNode {
  const steady = useSteady(shown);
  return <Button tone="danger" disabled={disabled || !steady} {...button} />;
}
