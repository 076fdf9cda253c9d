import { type Worktree, WorktreeService } from "@compa/proto/worktree";
import { useMedia, View } from "@tamagui/core";
import { type ReactNode, useCallback, useState } from "react";
import { count, oneLine, projectName } from "../card/summary.ts";
import type { Navigation, ScreenProps } from "../navigation.ts";
import { TopBar, Troubles } from "../screens/chrome.tsx";
import { useApp } from "../state/context.ts";
import { TextButton } from "../ui/button.tsx";
import { Caption } from "../ui/choice.tsx";
import { NotFetched, useFetched, useReloadOnReturn } from "../ui/fetched.tsx";
import { Fill, Page, Panel, Row } from "../ui/layout.tsx";
import { CentredMessage, Note, Problem } from "../ui/message.tsx";
import { useCannot } from "../ui/scope.ts";
import { clockTime } from "../ui/time.ts";
import { useFocus } from "./use-focus.ts";
import { DiscardForm, MergeForm } from "./worktree-forms.tsx";

function stateOf({ base, unmerged, uncommitted, missing, busy }: Worktree): string {
  const parts = [
    busy && "An agent is working",
    missing && "Its folder is gone",
    unmerged > 0 && `${count(unmerged, "commit")} not in ${oneLine(base) || "any branch"}`,
    uncommitted > 0 && count(uncommitted, "uncommitted file"),
  ];
  return parts.filter(Boolean).join(" · ") || "Nothing to merge";
}

function Worktrees({ navigation }: { navigation: Navigation }): ReactNode {
  const { host, link } = useApp();
  const fetched = useFetched(useCallback(() => link.connection.call(WorktreeService.method.listWorktrees, {}), [link]));
  useReloadOnReturn(fetched);
  const [form, setForm] = useState<{ Form: typeof MergeForm; id: string }>();
  const [back, setBack] = useState<{ done?: string }>();
  const status = useFocus(back);
  if (!fetched.value) return <NotFetched what="the worktrees" fetched={fetched} />;
  const { worktrees } = fetched.value;
  const draw = (worktree: Worktree): ReactNode => {
    const { id, folder, repository, createdAt, missing } = worktree;
    return (
      <Page paddingBottom="$md">
        <Panel role="group" aria-label={id} gap="$sm" paddingBottom="$sm">
          <Row>
            <Caption label={id} description={`${projectName({ workspace: repository })} · ${clockTime(createdAt)}`} />
          </Row>
          <Note icon={worktree.busy ? "working" : "info"} text={stateOf(worktree)} />
          <Row gap="$none" marginLeft="$-md">
            <TextButton
              label="Review"
              disabled={missing}
              onPress={() => navigation.open({ name: "review", workspace: folder })}
            />
            <TextButton label="Merge" onPress={() => setForm({ Form: MergeForm, id })} />
            <TextButton label="Discard" onPress={() => setForm({ Form: DiscardForm, id })} />
          </Row>
        </Panel>
      </Page>
    );
  };
  return (
    <>
      <Page ref={status} role="status" tabIndex={-1} outlineWidth={0} gap="$sm" paddingBottom="$sm">
        <Problem text={fetched.problem} />
        {back?.done ? <Note icon="check" text={back.done} strong /> : null}
      </Page>
      <Fill>
        {worktrees.length > 0 ? (
          <host.List label="Worktrees" items={worktrees} keyOf={({ id }) => id} draw={draw} />
        ) : (
          <CentredMessage
            icon="subagent"
            title="No worktrees"
            advice="Start a task in a worktree, and it gets a folder and a branch of its own."
          />
        )}
      </Fill>
      {form && (
        <View width="100%" maxWidth="$page" alignSelf="center" flexShrink={1} minHeight="$none">
          <form.Form
            key={form.id}
            id={form.id}
            onClose={(done) => {
              setForm(undefined);
              setBack({ done });
              fetched.reload();
            }}
          />
        </View>
      )}
    </>
  );
}

export function WorktreesScreen({ navigation }: ScreenProps): ReactNode {
  const { wide } = useMedia();
  const cannot = useCannot("see worktrees");
  return (
    <Fill>
      <TopBar title="Worktrees" navigation={navigation}>
        {wide && <TextButton label="Back" icon="back" onPress={navigation.back} />}
      </TopBar>
      <Troubles />
      {cannot ? (
        <CentredMessage icon="eye" title="Not on this device" advice={cannot} />
      ) : (
        <Worktrees navigation={navigation} />
      )}
    </Fill>
  );
}
