import { newKey } from "@compa/client";
import { type GetRepositoryResponse, ReviewService } from "@compa/proto/review";
import { View } from "@tamagui/core";
import { type ReactNode, useState } from "react";
import { useStore } from "zustand";
import { count, oneLine } from "../card/summary.ts";
import { useApp } from "../state/context.ts";
import { Button, TextButton } from "../ui/button.tsx";
import { Choice, Switch } from "../ui/choice.tsx";
import { useTask } from "../ui/fetched.tsx";
import { Row } from "../ui/layout.tsx";
import { Body } from "../ui/text.tsx";
import { pathText } from "./comments.ts";
import type { Review } from "./review.ts";
import { Sheet } from "./sheet.tsx";

const SHORT_ID = 7;
const FILES_AT_ONCE = 50;

/** What an action did, as a sentence, and the address of a pull request. */
export interface Outcome {
  text: string;
  url?: string;
}

interface FormProps {
  review: Review;
  workspace: string;
  repository: GetRepositoryResponse;
  onClose(outcome?: Outcome): void;
}

interface FileChoiceProps {
  paths: readonly string[];
  chosen: ReadonlySet<string>;
  onChoose(chosen: ReadonlySet<string>): void;
}

function FileChoice({ paths, chosen, onChoose }: FileChoiceProps): ReactNode {
  const [shown, setShown] = useState(FILES_AT_ONCE);
  return (
    <View role="group" aria-label="Files to commit">
      {paths.slice(0, shown).map((path) => (
        <Row key={path}>
          <Choice
            role="checkbox"
            quiet
            label={pathText(path)}
            checked={chosen.has(path)}
            onPress={() =>
              onChoose(new Set(chosen.has(path) ? [...chosen].filter((p) => p !== path) : [...chosen, path]))
            }
          />
        </Row>
      ))}
      {paths.length > shown && (
        <TextButton label={`Show more of ${count(paths.length, "file")}`} onPress={() => setShown(shown * 2)} />
      )}
    </View>
  );
}

export function CommitForm({ review, workspace, repository, onClose }: FormProps): ReactNode {
  const { host, link } = useApp();
  const task = useTask();
  const message = useStore(review.store, (state) => state.message);
  const [chosen, setChosen] = useState<ReadonlySet<string>>();
  const { uncommitted, moreUncommitted, head, branch } = repository;
  const paths = chosen && uncommitted.filter((path) => chosen.has(path));
  const files = paths?.length ?? uncommitted.length + moreUncommitted;
  const commit = async (): Promise<void> => {
    const request = { workspace, message: message.trim(), paths, head, key: newKey(host.runtime) };
    const made = await link.connection.call(ReviewService.method.commit, request).finally(review.reload);
    review.store.setState({ message: "" });
    onClose({ text: `Committed ${made.commit.slice(0, SHORT_ID)}.` });
  };
  return (
    <Sheet
      title={branch ? `Commit to ${oneLine(branch)}` : "Commit, on no branch"}
      typing
      problem={task.problem}
      action={
        <Button
          label={task.busy ? "Committing…" : `Commit ${count(files, "file")}`}
          tone="primary"
          disabled={task.blocked || files === 0 || !message.trim()}
          onPress={() => task.run(commit)}
        />
      }
      onClose={() => onClose()}
    >
      <host.TextBox
        label="Commit message"
        placeholder="What changed, and why"
        autoFocus
        value={message}
        onChange={(typed) => review.store.setState({ message: typed })}
      />
      <Switch
        label="All files"
        description={chosen ? "Only those ticked below" : oneLine(uncommitted.slice(0, FILES_AT_ONCE).join(", "))}
        checked={!chosen}
        onPress={() => setChosen(chosen ? undefined : new Set())}
      />
      {chosen && <FileChoice paths={uncommitted} chosen={chosen} onChoose={setChosen} />}
    </Sheet>
  );
}

export function PullRequestForm({ review, workspace, repository, onClose }: FormProps): ReactNode {
  const { host, link } = useApp();
  const task = useTask();
  const { branch, remote, headSubject, uncommitted, moreUncommitted } = repository;
  const [form, setForm] = useState({ title: headSubject, body: "", draft: false });
  const left = uncommitted.length + moreUncommitted;
  const open = async (): Promise<void> => {
    const request = { ...form, workspace, branch, title: form.title.replaceAll(/\s+/g, " ").trim() };
    const made = await link.connection.call(ReviewService.method.openPullRequest, request).finally(review.reload);
    onClose({
      text: made.existed ? "Pushed. It has a pull request already." : "Opened a pull request.",
      url: made.url,
    });
  };
  return (
    <Sheet
      title="Pull request"
      typing
      problem={task.problem}
      action={
        <Button
          label={task.busy ? "Opening…" : "Open pull request"}
          tone="primary"
          disabled={task.blocked || !form.title.trim()}
          onPress={() => task.run(open)}
        />
      }
      onClose={() => onClose()}
    >
      <Body kind="small" muted>
        {`First pushes ${oneLine(branch)} to ${oneLine(remote)}.`}
        {left > 0 && ` It leaves out ${count(left, "uncommitted file")}.`}
      </Body>
      <host.TextBox
        label="Title"
        placeholder="Title"
        autoFocus
        value={form.title}
        onChange={(title) => setForm({ ...form, title })}
      />
      <host.TextBox
        label="Description"
        placeholder="Description"
        value={form.body}
        onChange={(body) => setForm({ ...form, body })}
      />
      <Switch label="Draft" checked={form.draft} onPress={() => setForm({ ...form, draft: !form.draft })} />
    </Sheet>
  );
}
