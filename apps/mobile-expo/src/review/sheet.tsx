import { View } from "@tamagui/core";
import type { ReactNode } from "react";
import { useSteady } from "../card/use-steady.ts";
import { Button, type ControlProps, IconButton } from "../ui/button.tsx";
import { Fill, Row } from "../ui/layout.tsx";
import { Problem } from "../ui/message.tsx";
import { Scroll } from "../ui/scroll.tsx";
import { Heading, Mono } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";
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

/** A sentence, and after an empty line what a program printed. */
function Failure({ text }: { text: string }): ReactNode {
  const [sentence, ...printed] = text.split("\n\n");
  return (
    <View gap="$xs" paddingHorizontal="$lg" paddingTop="$sm">
      <Problem text={sentence} />
      {printed.length > 0 && (
        <View maxHeight="$draft" borderRadius="$md" backgroundColor="$sunken">
          <Scroll label="What it printed">
            <Mono fontSize="$caption" padding="$sm" userSelect="text">
              <Visible code text={printed.join("\n\n")} />
            </Mono>
          </Scroll>
        </View>
      )}
    </View>
  );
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
        <Fill ref={heading} tabIndex={-1} outlineWidth={0}>
          <Heading level={2} fontSize="$body" numberOfLines={2}>
            {title}
          </Heading>
        </Fill>
        <IconButton label="Close" icon="cross" onPress={onClose} />
      </Row>
      {children && (
        <Scroll label={`${title}, details`}>
          <View gap="$sm" paddingHorizontal="$lg" paddingVertical="$xs">
            {children}
          </View>
        </Scroll>
      )}
      {problem ? <Failure text={problem} /> : null}
      {action && (
        <View paddingHorizontal="$lg" paddingTop="$sm" $wide={{ alignItems: "flex-end" }}>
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
