// biome-ignore-all lint/suspicious/noArrayIndexKey: a to-do has no name but its place.
import { visibleText, wordsOfAnswer } from "@compa/client";
import type { Request } from "@compa/proto/request";
import { Progress, type Todo } from "@compa/proto/session";
import { View } from "@tamagui/core";
import { memo, type ReactNode } from "react";
import { LevelMark, lookOf } from "../card/level.tsx";
import { outcomeIcon, useOutcome } from "../card/outcome.tsx";
import { clip, oneLine } from "../card/summary.ts";
import { isPending } from "../state/cards.ts";
import { useAppState } from "../state/context.ts";
import { Control } from "../ui/button.tsx";
import { Icon } from "../ui/icon.tsx";
import { Fill, Page, Panel, Row } from "../ui/layout.tsx";
import { Warning } from "../ui/message.tsx";
import { Body, Mono } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";
import { CutMark } from "./cut-mark.tsx";
import type { ItemProps } from "./item-props.ts";
import { FollowUpRow, PromptRow, ReplyRow } from "./messages.tsx";
import { type Mark, Marked } from "./session-state.tsx";
import { SubagentRow, ToolRow } from "./steps.tsx";

const TO_DO: Mark = { icon: "ring", colour: "borderStrong", words: "To do" };
const TODO_MARKS: Partial<Record<Progress, Mark>> = {
  [Progress.RUNNING]: { icon: "working", colour: "accentText", words: "In progress" },
  [Progress.DONE]: { icon: "done", colour: "muted", words: "Done" },
  [Progress.FAILED]: { icon: "gone", colour: "muted", words: "Dropped" },
};

function Todos({ todos, remark }: { todos: readonly Todo[]; remark: string }): ReactNode {
  const done = todos.filter(({ progress }) => progress === Progress.DONE).length;
  return (
    <Panel borderRadius="$lg" padding="$md" gap="$sm" marginVertical="$sm">
      <Body kind="caption" muted fontWeight="$medium">{`To-do list · ${done} of ${todos.length} done`}</Body>
      {todos.map(({ text, progress }, position) => {
        const { icon, colour, words } = TODO_MARKS[progress] ?? TO_DO;
        return (
          <Row key={position} alignItems="flex-start">
            <View role="img" aria-label={words} paddingTop="$hair">
              <Icon name={icon} size="iconSmall" colour={colour} />
            </View>
            <Body kind="small" muted={colour === "muted"} strong={progress === Progress.RUNNING}>
              <Visible text={text} />
            </Body>
          </Row>
        );
      })}
      {remark ? <Body kind="caption" muted>{`⋯ ${oneLine(remark)}`}</Body> : null}
    </Panel>
  );
}

function Gist({ text, isProse }: { text: string; isProse: boolean }): ReactNode {
  const shown = <Visible code={!isProse} text={`${text} `} />;
  return isProse ? <Body kind="small">{shown}</Body> : <Mono>{shown}</Mono>;
}

function RequestInPlace({ item, actions, request: stored }: ItemProps & { request: Request }): ReactNode {
  // The inbox hears of an answer first, and also while an older part of the timeline is open.
  const request = useAppState(({ view }) => view.inbox.settled.find(({ id }) => id === stored.id)) ?? stored;
  const pending = isPending(request);
  const icon = pending ? "inbox" : outcomeIcon(request);
  const colour = pending ? "accentText" : icon === "warning" ? "warning" : "muted";
  const gist = request.title.endsWith(item.text) ? "" : clip(item.text);
  const words = visibleText(useOutcome(request));
  const { risk, action } = request;
  const isProse = action?.kind.case === "plan" || action?.kind.case === "question";
  const said = oneLine(wordsOfAnswer(request).join(", "));
  const open = (): void => actions.openRequest(request.id);
  if (request.status?.answer?.by?.ruleId && icon !== "warning") {
    const line = `${oneLine(gist || request.title)} · ${words}`;
    return (
      <Control label={`Open request: ${line}`} tone="quiet" minHeight="$tile" borderRadius="$md" onPress={open}>
        <Icon name={icon} size="iconSmall" />
        <Body kind="caption" muted numberOfLines={1}>
          {line}
        </Body>
      </Control>
    );
  }
  const name = [oneLine(request.title), risk && lookOf(risk.level).words, oneLine(gist), words, said];
  return (
    <Control
      label={`Open request: ${name.filter(Boolean).join(", ")}`}
      tone="quiet"
      marginVertical="$sm"
      padding="$md"
      borderWidth="$line"
      borderColor={pending ? "$accent" : "$border"}
      onPress={open}
    >
      <Fill gap="$xs">
        <Row justifyContent="space-between">
          <Body kind="small" strong>
            {`${oneLine(request.title)} `}
          </Body>
          {risk && <LevelMark plain level={risk.level} />}
        </Row>
        {gist ? <Gist text={gist} isProse={isProse} /> : null}
        <Marked mark={{ icon, colour, words }} />
        {said ? <Body kind="small" muted>{`“${said}”`}</Body> : null}
      </Fill>
      <Icon name="forward" size="iconSmall" colour={pending ? "accentText" : "borderStrong"} />
    </Control>
  );
}

function NoticeRow({ item, actions, problem }: ItemProps & { problem?: boolean }): ReactNode {
  const text = <Visible text={item.text || "This app cannot show this kind of item. Update it."} />;
  return (
    <View paddingVertical="$sm">
      {problem ? (
        <Warning>{text}</Warning>
      ) : (
        <Row alignItems="flex-start">
          <View paddingTop="$hair">
            <Icon name="info" size="iconSmall" />
          </View>
          <Body kind="small" muted>
            {text}
          </Body>
        </Row>
      )}
      <CutMark item={item} actions={actions} />
    </View>
  );
}

function Content(props: ItemProps): ReactNode {
  const { kind } = props.item;
  switch (kind.case) {
    case "prompt":
      return <PromptRow {...props} />;
    case "reply":
      return <ReplyRow {...props} />;
    case "followUp":
      return <FollowUpRow {...props} followUp={kind.value} />;
    case "tool":
      return <ToolRow {...props} tool={kind.value} />;
    case "run":
      return <SubagentRow {...props} run={kind.value} />;
    case "todos":
      return <Todos todos={kind.value.items} remark={props.item.text} />;
    case "request":
      return kind.value.request && <RequestInPlace {...props} request={kind.value.request} />;
    default:
      return <NoticeRow {...props} problem={kind.value?.problem} />;
  }
}

interface ItemRowProps extends ItemProps {
  /** It is the first of a run of items from one subagent. */
  opensSubagent: boolean;
  /** A search led here. */
  found: boolean;
}

export const ItemRow = memo(({ opensSubagent, found, ...props }: ItemRowProps) => {
  const { subagent } = props.item;
  return (
    <Page {...(found && { "aria-current": true, backgroundColor: "$accentSoft", $wide: { borderRadius: "$md" } })}>
      {subagent ? (
        <View marginLeft="$sm" paddingLeft="$lg" borderLeftWidth="$line" borderColor="$controlActive">
          {opensSubagent && (
            <Body kind="caption" muted fontWeight="$medium" paddingTop="$xs">{`${oneLine(subagent)} subagent`}</Body>
          )}
          <Content {...props} />
        </View>
      ) : (
        <Content {...props} />
      )}
    </Page>
  );
});
