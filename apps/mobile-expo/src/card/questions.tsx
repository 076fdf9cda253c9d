import { visibleText } from "@compa/client";
import type { Question, Request } from "@compa/proto/request";
import { View } from "@tamagui/core";
import type { ReactNode } from "react";
import { isPending } from "../state/cards.ts";
import { useApp, useAppState } from "../state/context.ts";
import { emptyDraft, type ReplyDraft } from "../state/store.ts";
import { Choice } from "../ui/choice.tsx";
import { Body, Heading } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";
import { useWatchOnly } from "./main-buttons.tsx";

const NO_REPLY: ReplyDraft = { choices: [], text: "" };

function toggle(question: Question, chosen: readonly string[], label: string): string[] {
  if (chosen.includes(label)) return chosen.filter((other) => other !== label);
  if (!question.multiSelect) return [label];
  return question.choices.map((choice) => choice.label).filter((other) => other === label || chosen.includes(other));
}

interface QuestionFormProps {
  request: Request;
  question: Question;
  position: number;
}

/** One question. It only edits the draft: Submit sends them all. */
export function QuestionForm({ request, question, position }: QuestionFormProps): ReactNode {
  const app = useApp();
  const { replies } = useAppState((state) => state.drafts[request.id] ?? emptyDraft);
  const open = !useWatchOnly() && isPending(request) && request.options.length > 0;
  const answer = request.status?.answer;
  const reply = (answer ? answer.replies[position] : replies[position]) ?? NO_REPLY;
  const name = visibleText(question.text);
  const edit = (change: Partial<ReplyDraft>): void =>
    app.editDraft(request.id, { replies: { ...replies, [position]: { ...reply, ...change } } });
  const hint = question.choices.length > 0 && (question.multiSelect ? "Choose any" : "Choose one");
  return (
    <View gap="$sm" paddingBottom="$xl">
      <View gap="$hair" paddingBottom="$xs">
        <Body kind="caption" muted fontWeight="$medium">
          <Visible text={[question.header, hint].filter(Boolean).join(" · ")} />
        </Body>
        {question.text !== request.title && (
          <Heading level={2}>
            <Visible text={question.text} />
          </Heading>
        )}
      </View>
      <View role={question.multiSelect ? "group" : "radiogroup"} aria-label={name} gap="$sm">
        {question.choices.map(({ label, description }) => (
          <Choice
            key={label}
            role={question.multiSelect ? "checkbox" : "radio"}
            label={label}
            description={description}
            checked={reply.choices.includes(label)}
            disabled={!open}
            onPress={() => edit({ choices: toggle(question, reply.choices, label) })}
          />
        ))}
      </View>
      {open ? (
        <app.host.TextBox
          label={`Your own answer to: ${name}`}
          placeholder="Your own answer"
          value={reply.text}
          onChange={(text) => edit({ text })}
        />
      ) : (
        <Body userSelect="text">
          <Visible text={reply.text} />
        </Body>
      )}
    </View>
  );
}
