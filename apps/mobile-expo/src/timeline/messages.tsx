// biome-ignore-all lint/suspicious/noArrayIndexKey: the parts of a text never change places.
import { describeFollowUp, visibleText } from "@compa/client";
import { Scope } from "@compa/proto/device";
import { Delivery, type FollowUp } from "@compa/proto/session";
import { View } from "@tamagui/core";
import { type ReactNode, useMemo } from "react";
import { MarkdownBlock } from "../card/markdown.tsx";
import { markdownBlocks } from "../card/markdown-blocks.ts";
import { useApp, useAppState, useOnline, useSession } from "../state/context.ts";
import type { Unsent } from "../state/store.ts";
import { TextButton } from "../ui/button.tsx";
import { Row } from "../ui/layout.tsx";
import { Body } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";
import { CutMark } from "./cut-mark.tsx";
import type { ItemProps } from "./item-props.ts";
import { type Mark, Marked } from "./session-state.tsx";

/** The person's words. Those that the agent does not have are only outlined. */
function Bubble({ text, outlined, children }: { text: string; outlined?: boolean; children: ReactNode }): ReactNode {
  return (
    <View alignItems="flex-end" paddingLeft="$xxl" paddingVertical="$sm" gap="$xs">
      <View
        maxWidth="100%"
        paddingHorizontal="$md"
        paddingVertical="$sm"
        borderRadius="$lg"
        borderWidth="$line"
        borderStyle={outlined ? "dashed" : "solid"}
        borderColor={outlined ? "$borderStrong" : "$accentSoft"}
        backgroundColor={outlined ? "$surface" : "$accentSoft"}
      >
        <Body userSelect="text">
          <Visible text={text} />
        </Body>
      </View>
      {children}
    </View>
  );
}

/** The files are named in the text itself. */
function PhotoCount({ count }: { count: number }): ReactNode {
  if (count === 0) return null;
  return <Marked mark={{ icon: "photo", colour: "muted", words: count > 1 ? `${count} photos` : "1 photo" }} />;
}

function Status({ mark, children }: { mark: Mark; children: ReactNode }): ReactNode {
  return (
    <Row maxWidth="100%" gap="$xs" aria-live="polite">
      <Marked mark={mark} flexShrink={1} />
      {children}
    </Row>
  );
}

export function PromptRow({ item, actions }: ItemProps): ReactNode {
  return (
    <Bubble text={item.text}>
      <CutMark item={item} actions={actions} />
    </Bubble>
  );
}

export function FollowUpRow({ item, session, actions, followUp }: ItemProps & { followUp: FollowUp }): ReactNode {
  const { steering } = useApp();
  const words = visibleText(describeFollowUp(item, useSession(session)));
  const device = useAppState(({ view }) => view.device);
  const { delivery, by } = followUp;
  const queued = delivery === Delivery.QUEUED;
  const failed = delivery === Delivery.FAILED;
  const icon = failed ? "warning" : queued ? "clock" : "check";
  return (
    <Bubble text={item.text} outlined={queued || failed}>
      <CutMark item={item} actions={actions} />
      <PhotoCount count={followUp.attachments.filter(({ photo }) => photo).length} />
      <Status mark={{ icon, colour: failed ? "warning" : "muted", words }}>
        {queued && device?.scope === Scope.DRIVE && (
          <TextButton label="Cancel message" text="Cancel" onPress={() => void steering.cancel(session, item.id)} />
        )}
      </Status>
      {by && by.deviceId !== device?.id && (
        <Body kind="caption" muted>
          <Visible text={`From ${by.name}`} />
        </Body>
      )}
    </Bubble>
  );
}

export function UnsentRow({ unsent }: { unsent: Unsent }): ReactNode {
  const { steering } = useApp();
  const sending = useAppState((state) => state.sending === unsent.key);
  const online = useOnline();
  const waiting: Mark = online
    ? { icon: "clock", colour: "muted", words: "Sending" }
    : { icon: "offline", colour: "warning", words: "Unsent, until the link is back" };
  const refused: Mark = { icon: "warning", colour: "warning", words: visibleText(`Not sent. ${unsent.refusal}`) };
  return (
    <Bubble text={unsent.text} outlined>
      <PhotoCount count={unsent.photos.length} />
      <Status mark={unsent.refusal ? refused : waiting}>
        <TextButton label="Cancel message" text="Cancel" disabled={sending} onPress={() => steering.takeBack(unsent)} />
      </Status>
    </Bubble>
  );
}

/** Markdown; or, where that would take too long to read, the text as it is. */
export function Prose({ text }: { text: string }): ReactNode {
  const blocks = useMemo(() => markdownBlocks(text), [text]);
  return (
    blocks?.map((block, position) => <MarkdownBlock key={position} block={block} />) ?? (
      <Body userSelect="text" marginBottom="$md">
        <Visible text={text} />
      </Body>
    )
  );
}

export function ReplyRow({ item, actions }: ItemProps): ReactNode {
  return (
    <View paddingTop="$sm">
      <Prose text={item.text} />
      <CutMark item={item} actions={actions} />
    </View>
  );
}
