import { visibleText } from "@compa/client";
import { type Checkpoint, CheckpointKind, CheckpointService } from "@compa/proto/checkpoint";
import { Cover } from "@compa/proto/request";
import { View } from "@tamagui/core";
import { type ReactNode, useCallback } from "react";
import { count, oneLine } from "../card/summary.ts";
import { useApp, useSession } from "../state/context.ts";
import { Marked } from "../timeline/session-state.tsx";
import { Control } from "../ui/button.tsx";
import { NotFetched, useFetched, useReloadOnReturn } from "../ui/fetched.tsx";
import { Icon, type IconName } from "../ui/icon.tsx";
import { Fill, Page } from "../ui/layout.tsx";
import { CentredMessage, Problem } from "../ui/message.tsx";
import { useCannot } from "../ui/scope.ts";
import { Body } from "../ui/text.tsx";
import { clockTime } from "../ui/time.ts";

const ICONS: Partial<Record<CheckpointKind, IconName>> = {
  [CheckpointKind.TURN]: "sessions",
  [CheckpointKind.ACTION]: "shell",
};

export function checkpointName({ kind, title }: Checkpoint): string {
  if (kind === CheckpointKind.TURN) return `Turn: ${oneLine(title) || "no prompt was seen"}`;
  return `${kind === CheckpointKind.ACTION ? "Before: " : ""}${oneLine(title)}`;
}

function CheckpointRow({
  checkpoint,
  allowed,
  onOpen,
}: {
  checkpoint: Checkpoint;
  allowed: boolean;
  onOpen(): void;
}): ReactNode {
  const { kind, open, filesChanged, cover, coverReason, undoneBy, createdAt } = checkpoint;
  const usable = cover !== Cover.NONE;
  const size = open ? "Up to now" : filesChanged > 0 ? `${count(filesChanged, "file")} changed` : "No file changed";
  const facts = [clockTime(createdAt), usable && size, undoneBy && "Undone"].filter(Boolean).join(" · ");
  const gap = cover === Cover.FULL ? "" : visibleText(`Not covered. ${coverReason}`);
  const name = checkpointName(checkpoint);
  return (
    <Control
      label={[name, facts, gap].filter(Boolean).join(", ")}
      tone="quiet"
      gap="$md"
      padding="$md"
      marginBottom="$sm"
      borderWidth="$line"
      borderColor="$border"
      disabled={!allowed || !usable}
      opacity={1}
      onPress={onOpen}
    >
      <View alignSelf="flex-start">
        <Icon name={ICONS[kind] ?? "undo"} colour="accentText" />
      </View>
      <Fill gap="$hair">
        <Body kind="small" strong numberOfLines={2}>{`${name} `}</Body>
        <Body kind="caption" muted>{`${facts} `}</Body>
        {gap ? <Marked mark={{ icon: "warning", colour: "warning", words: gap }} /> : null}
      </Fill>
      {allowed && usable && <Icon name="forward" size="iconSmall" colour="borderStrong" />}
    </Control>
  );
}

/** A session's turns, destructive actions and undos, newest first. */
export function CheckpointList({ session, onOpen }: { session: string; onOpen(checkpoint: string): void }): ReactNode {
  const { host, link } = useApp();
  const cannot = useCannot("undo");
  const load = useCallback(
    () => link.connection.call(CheckpointService.method.listCheckpoints, { session }),
    [link, session],
  );
  const fetched = useFetched(load, useSession(session)?.state);
  useReloadOnReturn(fetched);
  if (!fetched.value) return <NotFetched what="the checkpoints" fetched={fetched} />;
  const { checkpoints, unavailable } = fetched.value;
  if (checkpoints.length === 0) {
    return unavailable ? (
      <CentredMessage icon="warning" title="Undo does not work here" advice={visibleText(unavailable)} />
    ) : (
      <CentredMessage
        icon="undo"
        title="Nothing to undo yet"
        advice="The project’s files are saved at the start of each turn. Come back after the next one."
      />
    );
  }
  return (
    <>
      <Page gap="$sm" paddingBottom="$md">
        <Body kind="small" muted>
          {cannot || "Choose what to take back. You will see the changes before any is made."}
        </Body>
        <Problem text={fetched.problem ?? unavailable} />
      </Page>
      <Fill>
        <host.List
          label="Checkpoints, newest first"
          items={checkpoints}
          keyOf={({ id }) => id}
          draw={(checkpoint) => (
            <Page>
              <CheckpointRow checkpoint={checkpoint} allowed={!cannot} onOpen={() => onOpen(checkpoint.id)} />
            </Page>
          )}
        />
      </Fill>
    </>
  );
}
