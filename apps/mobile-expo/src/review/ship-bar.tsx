import { type GetRepositoryResponse, ReviewService } from "@compa/proto/review";
import { View } from "@tamagui/core";
import { type ReactNode, useState } from "react";
import { count, oneLine } from "../card/summary.ts";
import type { Navigation } from "../navigation.ts";
import { useApp } from "../state/context.ts";
import { Button, TextButton } from "../ui/button.tsx";
import { useTask } from "../ui/fetched.tsx";
import { Row } from "../ui/layout.tsx";
import { Note, Problem } from "../ui/message.tsx";
import { Body, Mono } from "../ui/text.tsx";
import type { Place } from "./place.ts";
import { useReview } from "./review.ts";
import { Sheet } from "./sheet.tsx";
import { CommitForm, type Outcome, PullRequestForm } from "./ship-forms.tsx";
import { useFocus } from "./use-focus.ts";
import { DiscardForm, MergeForm } from "./worktree-forms.tsx";

function stateOf({ uncommitted, moreUncommitted, unpushed, remote }: GetRepositoryResponse): string {
  const files = uncommitted.length + moreUncommitted;
  const parts = [
    files > 0 ? `${count(files, "file")} to commit` : "Nothing to commit",
    remote && unpushed > 0 && `${count(unpushed, "commit")} to push`,
  ];
  return parts.filter(Boolean).join(" · ");
}

/** The address comes from `gh`, so from a server: any but an https one is only shown. */
function PullRequestLink({ url }: { url: string }): ReactNode {
  const { host } = useApp();
  return (
    <View alignItems="flex-start">
      <Mono fontSize="$caption" userSelect="text">
        {oneLine(url)}
      </Mono>
      {url.startsWith("https://") && (
        <TextButton label="View the pull request" role="link" marginLeft="$-md" onPress={() => host.openLink(url)} />
      )}
    </View>
  );
}

/** Commit, push and pull request, and for a worktree merge and discard. Its forms grow upwards. */
export function ShipBar({ session, workspace: folder, navigation }: Place & { navigation: Navigation }): ReactNode {
  const app = useApp();
  const { review, workspace, repository: fetched, cannot } = useReview({ session, workspace: folder });
  const [form, setForm] = useState<"commit" | "push" | "pull request" | "merge" | "discard">();
  const [back, setBack] = useState<{ outcome?: Outcome }>();
  const status = useFocus(back);
  const pushing = useTask();
  const repository = fetched.value;
  if (cannot) return null;
  if (!repository) return <Problem text={fetched.problem} />;
  if (!repository.isRepository) return null;
  const { branch, uncommitted, unpushed, cannotCommit, cannotPush, worktreeId } = repository;
  const close = (outcome?: Outcome): void => {
    setForm(undefined);
    setBack({ outcome });
  };
  const push = (): void =>
    pushing.run(async () => {
      try {
        const pushed = await app.link.connection.call(ReviewService.method.push, { workspace, branch });
        close({ text: `Pushed ${oneLine(pushed.branch)} to ${oneLine(pushed.remote)}.` });
      } catch (error) {
        setForm("push");
        throw error;
      } finally {
        review.reload();
      }
    });
  const pushLabel = (label: string): string => (pushing.busy ? "Pushing…" : label);
  const shared = { review, workspace, repository, onClose: close };
  if (form === "commit") return <CommitForm {...shared} />;
  if (form === "pull request") return <PullRequestForm {...shared} />;
  if (form === "push") {
    const again = <Button label={pushLabel("Push again")} disabled={pushing.blocked} onPress={push} />;
    return <Sheet title="Not pushed" problem={pushing.problem} action={again} onClose={() => close()} />;
  }
  if (form === "merge") {
    const onClose = (text?: string): void => {
      review.reload();
      close(text ? { text } : undefined);
    };
    return <MergeForm id={worktreeId} onClose={onClose} />;
  }
  if (form === "discard") {
    const onClose = (text?: string): void => {
      close();
      if (!text) return;
      app.notify(text);
      navigation.replace({ name: "sessions" });
    };
    return <DiscardForm id={worktreeId} onClose={onClose} />;
  }
  const dirty = uncommitted.length > 0;
  const outcome = back?.outcome;
  const half = { flexGrow: 1, flexBasis: 0, paddingHorizontal: "$sm", $wide: { minHeight: "$tile" } } as const;
  return (
    <View
      gap="$sm"
      padding="$lg"
      paddingTop="$md"
      borderTopWidth="$line"
      borderColor="$border"
      $wide={{ padding: "$md", paddingVertical: "$sm", gap: "$xs" }}
    >
      <View ref={status} role="status" aria-label="Shipping" tabIndex={-1} outlineWidth={0} gap="$xs">
        {outcome && <Note icon="check" text={outcome.text} strong />}
        {outcome?.url ? <PullRequestLink url={outcome.url} /> : null}
        <View>
          <Body kind="small" strong numberOfLines={1}>
            {oneLine(branch) || "No branch"}
          </Body>
          <Body kind="caption" muted>
            {stateOf(repository)}
          </Body>
        </View>
        {dirty && cannotCommit ? <Note icon="info" text={cannotCommit} /> : null}
        {cannotPush ? <Note icon="info" text={cannotPush} /> : null}
      </View>
      <Row>
        <Button
          {...half}
          label="Commit"
          tone={dirty ? "primary" : "neutral"}
          disabled={!dirty || cannotCommit !== ""}
          onPress={() => {
            // "All files" must name what is there now.
            review.reload();
            setForm("commit");
          }}
        />
        <Button
          {...half}
          label={pushLabel("Push")}
          tone={!dirty && unpushed > 0 ? "primary" : "neutral"}
          disabled={pushing.blocked || cannotPush !== ""}
          onPress={push}
        />
      </Row>
      <Row gap="$none" flexWrap="wrap" justifyContent="space-around" marginHorizontal="$-md" marginBottom="$-xs">
        <TextButton label="Pull request" disabled={cannotPush !== ""} onPress={() => setForm("pull request")} />
        {worktreeId ? <TextButton label="Merge" onPress={() => setForm("merge")} /> : null}
        {worktreeId ? <TextButton label="Discard" onPress={() => setForm("discard")} /> : null}
      </Row>
    </View>
  );
}
