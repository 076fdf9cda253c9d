import { sessionTitle } from "@compa/client";
import { View } from "@tamagui/core";
import { type ReactNode, useState } from "react";
import { count, oneLine } from "../card/summary.ts";
import { useApp, useAppState } from "../state/context.ts";
import { Button } from "../ui/button.tsx";
import { useTask } from "../ui/fetched.tsx";
import { Row } from "../ui/layout.tsx";
import { Note, Problem } from "../ui/message.tsx";
import { CommentCard, Quote } from "./comment-card.tsx";
import { type Anchor, isAt, lineName, pathText } from "./comments.ts";
import type { Place } from "./place.ts";
import { Sheet } from "./sheet.tsx";
import { useComments } from "./use-comments.ts";
import { useFocus } from "./use-focus.ts";

/** Every letter is stored as it is typed, so leaving in any way keeps it. */
export function CommentForm({ place, anchor, onClose }: { place: Place; anchor: Anchor; onClose(): void }): ReactNode {
  const { TextBox } = useApp().host;
  const { comments, write } = useComments(place);
  const [text, setText] = useState(comments.find((comment) => isAt(comment, anchor))?.text ?? "");
  return (
    <Sheet
      title={`Comment on ${lineName(anchor)}`}
      typing
      action={<Button label="Save comment" tone="primary" disabled={!text.trim()} onPress={onClose} />}
      onClose={onClose}
    >
      <Quote anchor={anchor} />
      <TextBox
        label="Comment"
        placeholder="What should change here?"
        autoFocus
        value={text}
        onChange={(typed) => {
          setText(typed);
          write(anchor, typed.trim());
        }}
      />
    </Sheet>
  );
}

/** The comments that wait, and the way to send them. A folder's go to the session that last worked in it. */
export function CommentsBar({ place }: { place: Place }): ReactNode {
  const { comments, write, send } = useComments(place);
  const session = useAppState(({ view: { sessions } }) => {
    if (place.session) return sessions.list.find(({ id }) => id === place.session);
    const here = sessions.list.filter(({ workspace, cannotSend }) => workspace === place.workspace && !cannotSend);
    return here.sort((one, other) => other.updatedAt - one.updatedAt)[0];
  });
  const task = useTask();
  const [open, setOpen] = useState<"all" | Anchor>();
  const [back, setBack] = useState<{ sent?: string }>();
  const [tried, setTried] = useState("");
  const bar = useFocus(back);
  const to = place.session ?? session?.id;
  const obstacle = to ? session?.cannotSend : "No session here takes messages. Start one, and these will be waiting.";
  const amount = count(comments.length, "comment");
  const close = (sent?: string): void => {
    setOpen(undefined);
    setBack({ sent });
  };
  const sendButton = (
    <Button
      label={task.busy ? "Sending…" : `Send ${amount}`}
      icon="send"
      tone="primary"
      flexGrow={1}
      $wide={{ flexGrow: 0 }}
      disabled={task.blocked || Boolean(obstacle)}
      onPress={() =>
        task.run(async () => {
          setTried(JSON.stringify(comments));
          await send(to ?? "");
          close(`Sent ${amount} to ${session?.agentLabel ?? "the agent"}.`);
        })
      }
    />
  );
  const problem =
    task.problem && tried === JSON.stringify(comments) ? `Not sent, and kept here. ${task.problem}` : obstacle;
  if (typeof open === "object") return <CommentForm place={place} anchor={open} onClose={() => setOpen("all")} />;
  if (open && comments.length > 0) {
    return (
      <Sheet title="Your comments" problem={problem} action={sendButton} onClose={() => close()}>
        {comments.map((comment) => (
          <CommentCard
            key={JSON.stringify({ ...comment, text: "" })}
            comment={comment}
            where={`${pathText(comment.path)}, ${lineName(comment)}`}
            onEdit={() => setOpen(comment)}
            onRemove={() => {
              write(comment, "");
              if (comments.length === 1) close();
            }}
          />
        ))}
      </Sheet>
    );
  }
  if (comments.length === 0 && !back?.sent) return null;
  return (
    <View
      ref={bar}
      role="group"
      aria-label="Comments"
      tabIndex={-1}
      outlineWidth={0}
      gap="$sm"
      paddingHorizontal="$lg"
      paddingVertical="$md"
      borderTopWidth="$line"
      borderColor="$border"
    >
      {comments.length === 0 ? (
        <View role="status">
          <Note icon="check" text={back?.sent ?? ""} strong />
        </View>
      ) : (
        <>
          <Problem text={problem} />
          {session && !place.session && (
            <Note icon="sessions" text={`For ${oneLine(sessionTitle(session))}`} lines={1} />
          )}
          <Row flexWrap="wrap" justifyContent="flex-end">
            <Button label="Show all" aria-label="Show all comments" onPress={() => setOpen("all")} />
            {sendButton}
          </Row>
        </>
      )}
    </View>
  );
}
