import { type GetProps, View } from "@tamagui/core";
import { createContext, type ReactNode, use } from "react";
import { Icon, type IconName } from "./icon.tsx";
import { Fill, Row } from "./layout.tsx";
import { Body, Heading, Mono } from "./text.tsx";
import { Visible } from "./visible.tsx";

/** A sentence of ours, in which `backticks` mark a command to type. */
export function Advice({ text, ...props }: { text: string } & GetProps<typeof Body>): ReactNode {
  return (
    <Body muted {...props}>
      {text.split("`").map((part, index) =>
        index % 2 ? (
          <Mono key={part} fontSize="$body" color="$accentText">
            {part.replaceAll(" ", "\u00a0")}
          </Mono>
        ) : (
          part
        ),
      )}
    </Body>
  );
}

interface MessageProps {
  icon: IconName;
  title: string;
  advice: string;
  level?: number;
  children?: ReactNode;
}

/** True in a side pane, where a message must not outshout the centre. */
export const AsideContext = createContext(false);

export function Message({ icon, title, advice, level = 2, children }: MessageProps): ReactNode {
  if (use(AsideContext)) {
    return (
      <View padding="$lg" gap="$md">
        <View gap="$hair" aria-live="polite">
          <Heading level={level} kind="small" fontWeight="$medium" textAlign="center">
            {title}
          </Heading>
          <Advice text={advice} kind="caption" textAlign="center" />
        </View>
        {children}
      </View>
    );
  }
  return (
    <View width="100%" maxWidth="$message" alignSelf="center" padding="$xl" gap="$xl">
      <View alignItems="center" gap="$sm" aria-live="polite">
        <View
          width="$emblem"
          height="$emblem"
          marginBottom="$md"
          alignItems="center"
          justifyContent="center"
          borderRadius="$xl"
          backgroundColor={icon === "logo" ? "$accent" : "$accentSoft"}
        >
          <Icon name={icon} size="iconLarge" colour={icon === "logo" ? "onAccent" : "accentText"} />
        </View>
        <Heading level={level} kind="title" textAlign="center">
          {title}
        </Heading>
        <Advice text={advice} textAlign="center" />
      </View>
      {children}
    </View>
  );
}

/** An empty, loading or failed state, in the middle of its pane. */
export function CentredMessage(props: MessageProps): ReactNode {
  return (
    <Fill justifyContent="center">
      <Message {...props} />
    </Fill>
  );
}

export function Warning({ children, ...props }: GetProps<typeof Row>): ReactNode {
  return (
    <Row alignItems="flex-start" padding="$md" borderRadius="$md" backgroundColor="$warningSoft" {...props}>
      <Icon name="warning" colour="warning" />
      <Body kind="small" color="$warning">
        {children}
      </Body>
    </Row>
  );
}

/** Why something failed, if it did. */
export function Problem({ text }: { text: string | undefined }): ReactNode {
  return text ? (
    <Warning role="alert">
      <Visible text={text} />
    </Warning>
  ) : null;
}

interface NoteProps {
  icon: IconName;
  text: string;
  lines?: number;
  strong?: boolean;
}

/** A calm sentence with an icon. */
export function Note({ icon, text, lines, strong }: NoteProps): ReactNode {
  return (
    <Row alignItems="flex-start">
      <View paddingTop="$hair">
        <Icon name={icon} size="iconSmall" colour={strong ? "color" : "muted"} />
      </View>
      <Body kind="small" muted={!strong} numberOfLines={lines}>
        <Visible text={text} />
      </Body>
    </Row>
  );
}
