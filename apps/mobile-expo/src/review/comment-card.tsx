import { View } from "@tamagui/core";
import type { ReactNode } from "react";
import { IconButton } from "../ui/button.tsx";
import { Fill, Row } from "../ui/layout.tsx";
import { Body, Mono } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";
import { type Anchor, type Comment, lineName } from "./comments.ts";

const SHOWN_LINES = 12;

export function Quote({ anchor }: { anchor: Anchor }): ReactNode {
  return (
    <View paddingHorizontal="$sm" paddingVertical="$xs" borderRadius="$sm" backgroundColor="$sunken">
      <Mono fontSize="$caption" numberOfLines={2}>
        <Visible code text={anchor.code.trim() || " "} />
      </Mono>
    </View>
  );
}

interface CommentCardProps {
  comment: Comment;
  /** For a comment that is shown away from its line, which is then quoted. */
  where?: string;
  onEdit(): void;
  onRemove(): void;
}

export function CommentCard({ comment, where, onEdit, onRemove }: CommentCardProps): ReactNode {
  const line = lineName(comment);
  return (
    <View
      maxWidth="$page"
      paddingHorizontal="$md"
      paddingBottom="$md"
      borderRadius="$md"
      borderWidth="$line"
      borderColor="$accent"
      backgroundColor="$surface"
    >
      <Row gap="$none" marginRight="$-md">
        <Fill>
          <Body kind="caption" muted fontWeight="$medium" numberOfLines={2}>
            {where ?? `On ${line} · not sent yet`}
          </Body>
        </Fill>
        <IconButton label={`Edit the comment on ${line}`} icon="edit" minHeight="$step" onPress={onEdit} />
        <IconButton label={`Remove the comment on ${line}`} icon="bin" minHeight="$step" onPress={onRemove} />
      </Row>
      <View gap="$sm">
        {where ? <Quote anchor={comment} /> : null}
        <Body kind="small" numberOfLines={SHOWN_LINES}>
          <Visible text={comment.text} />
        </Body>
      </View>
    </View>
  );
}
