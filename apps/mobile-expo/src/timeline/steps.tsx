import { isBusy } from "@compa/client";
import type { Action } from "@compa/proto/request";
import { Progress, type SubagentRun, type ToolCall } from "@compa/proto/session";
import { View } from "@tamagui/core";
import { type ReactNode, useMemo } from "react";
import { Facts } from "../card/card-head.tsx";
import { CodeBlock, gutterFor } from "../card/code-block.tsx";
import { actionLines, type CodeLine } from "../card/code-lines.ts";
import { notesOf, oneLine } from "../card/summary.ts";
import { useAppState } from "../state/context.ts";
import { Control } from "../ui/button.tsx";
import { Icon, type IconName } from "../ui/icon.tsx";
import { Body, Mono } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";
import { CutMark } from "./cut-mark.tsx";
import type { ItemProps } from "./item-props.ts";
import { Prose } from "./messages.tsx";
import { type Mark, Marked } from "./session-state.tsx";
import { PictureTile } from "./tool-pictures.tsx";

const FOLDED_DIFF_LINES = 8;
/** A title longer than this may not fit on its line, so the command is repeated below it. */
const TITLE_FITS = 28;

function useProgressMark(progress: Progress, session: string): Mark | undefined {
  const busy = useAppState(({ view }) => view.sessions.list.some((listed) => listed.id === session && isBusy(listed)));
  if (progress === Progress.FAILED) return { icon: "warning", colour: "warning", words: "Failed" };
  if (progress !== Progress.RUNNING && progress !== Progress.PENDING) return undefined;
  if (!busy) return { icon: "gone", colour: "muted", words: "Unfinished" };
  return { icon: "working", colour: "accentText", words: progress === Progress.RUNNING ? "Running" : "Pending" };
}

interface FoldProps extends ItemProps {
  icon: IconName;
  title: string;
  progress: Progress;
  code?: boolean;
}

/** One line, which a tap unfolds. */
function Fold({ item, session, unfolded, actions, icon, title, progress, code }: FoldProps): ReactNode {
  const mark = useProgressMark(progress, session);
  const Title = code ? Mono : Body;
  return (
    <Control
      label={[oneLine(title), mark?.words].filter(Boolean).join(", ")}
      aria-expanded={unfolded}
      tone="quiet"
      minHeight="$step"
      marginHorizontal="$-sm"
      paddingHorizontal="$sm"
      borderRadius="$md"
      onPress={() => actions.toggle(item)}
    >
      <Icon name={icon} size="iconSmall" />
      <Title fontSize="$small" color="$muted" flexGrow={1} numberOfLines={1} $platform-web={{ whiteSpace: "nowrap" }}>
        <Visible code={code} text={`${oneLine(title)} `} />
      </Title>
      {mark && <Marked mark={mark} />}
      <Icon name={unfolded ? "unfolded" : "forward"} size="iconSmall" colour="borderStrong" />
    </Control>
  );
}

function Diff({ action, unfolded }: { action: Action; unfolded: boolean }): ReactNode {
  const all = useMemo(() => [...actionLines(action)], [action]);
  if (all.length === 0) return null;
  const more: CodeLine = { text: `⋯ ${all.length - FOLDED_DIFF_LINES} more lines`, change: "remark" };
  const lines = unfolded || all.length <= FOLDED_DIFF_LINES + 1 ? all : [...all.slice(0, FOLDED_DIFF_LINES), more];
  return (
    <View paddingBottom="$sm">
      <CodeBlock diff lines={lines} gutter={gutterFor(lines, true)} />
    </View>
  );
}

/** What a call was given, unless its title has said it all. */
function inputOf({ action, title }: ToolCall): string {
  const kind = action?.kind;
  const input = kind?.case === "shell" ? kind.value.command : kind?.case === "tool" ? kind.value.input : title;
  return input === title && title.length <= TITLE_FITS ? "" : input;
}

export function ToolRow({ tool, ...props }: ItemProps & { tool: ToolCall }): ReactNode {
  const { item, session, unfolded, actions } = props;
  const { action, title, progress } = tool;
  const kind = action?.kind.case;
  const input = inputOf(tool);
  return (
    <>
      <Fold
        {...props}
        icon={tool.pictures.length > 0 ? "photo" : (kind ?? "tool")}
        title={title}
        progress={progress}
        code={kind === "shell"}
      />
      {action && kind === "edit" && <Diff action={action} unfolded={unfolded} />}
      {[...new Set(tool.pictures)].map((id) => (
        <PictureTile
          key={id}
          session={session}
          id={id}
          title={title}
          onEnlarge={() => actions.enlarge({ id, title })}
        />
      ))}
      {unfolded && (
        <View gap="$xs" paddingBottom="$md">
          <Facts facts={[]} notes={notesOf(tool)} />
          {input ? <CodeBlock lines={[{ text: input }]} /> : null}
          <Body kind="caption" muted fontWeight="$medium">
            {item.text ? "Output" : "No output"}
          </Body>
          {item.text ? <CodeBlock lines={[{ text: item.text.replaceAll("\r\n", "\n").trimEnd() }]} /> : null}
          <CutMark item={item} actions={actions} />
        </View>
      )}
    </>
  );
}

export function SubagentRow({ run, ...props }: ItemProps & { run: SubagentRun }): ReactNode {
  const { item, unfolded, actions } = props;
  return (
    <>
      <Fold {...props} icon="subagent" title={`Subagent · ${run.title}`} progress={run.progress} />
      {unfolded && (
        <View paddingLeft="$xl">
          <Prose text={item.text || "It has said nothing yet."} />
          <CutMark item={item} actions={actions} />
        </View>
      )}
    </>
  );
}
