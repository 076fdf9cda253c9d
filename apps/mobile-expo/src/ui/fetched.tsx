import { describeError } from "@compa/client";
import { type ReactNode, useCallback, useEffect, useState } from "react";
import { useAppState, useHost, useOnline } from "../state/context.ts";
import { Button } from "./button.tsx";
import { CentredMessage } from "./message.tsx";

export interface Fetched<Value> {
  /** The last that came. It stays during a reload, and after a failed one. */
  value?: Value;
  problem?: string;
  reload(): void;
}

/** What the bridge does not push. It is fetched again when `load` or `version` changes, and when the link is back. */
export function useFetched<Value>(load: () => Promise<Value>, version?: unknown): Fetched<Value> {
  const online = useOnline();
  const [state, setState] = useState<Omit<Fetched<Value>, "reload">>({});
  const [attempt, setAttempt] = useState(0);
  // biome-ignore lint/correctness/useExhaustiveDependencies: `version` and `attempt` are there to cause a fetch.
  useEffect(() => {
    if (!online) return;
    let wanted = true;
    load().then(
      (value) => wanted && setState({ value }),
      (error: unknown) => wanted && setState(({ value }) => ({ value, problem: describeError(error) })),
    );
    return () => {
      wanted = false;
    };
  }, [online, load, version, attempt]);
  return { ...state, reload: useCallback(() => setAttempt((count) => count + 1), []) };
}

/** Reloads when the person comes back to the app, since they may have changed something at the computer. */
export function useReloadOnReturn({ reload }: Fetched<unknown>): void {
  const host = useHost();
  useEffect(() => host.watchLifecycle(() => host.isVisible() && reload()), [host, reload]);
}

/** Stands in for something that has not come: loading, offline or failed. `what` is such as "the rules". */
export function NotFetched({ what, fetched }: { what: string; fetched: Fetched<unknown> }): ReactNode {
  const offline = useAppState(({ view }) => view.link.kind === "offline");
  if (offline)
    return (
      <CentredMessage icon="offline" title="Out of touch" advice={`You will see ${what} once the link is back.`} />
    );
  if (!fetched.problem) return <CentredMessage icon="clock" title={`Loading ${what}`} advice="This takes a moment." />;
  return (
    <CentredMessage icon="warning" title={`Could not load ${what}`} advice={fetched.problem}>
      <Button label="Try again" onPress={fetched.reload} />
    </CentredMessage>
  );
}

interface Task {
  /** One is under way, or none could be sent now. */
  blocked: boolean;
  busy: boolean;
  problem?: string;
  run(work: () => Promise<unknown>): void;
}

/** A call that a button makes, and why it last failed. */
export function useTask(): Task {
  const online = useOnline();
  const [state, setState] = useState<Pick<Task, "busy" | "problem">>({ busy: false });
  const run: Task["run"] = (work) => {
    setState({ busy: true });
    work().then(
      () => setState({ busy: false }),
      (error: unknown) => setState({ busy: false, problem: describeError(error) }),
    );
  };
  return { ...state, blocked: state.busy || !online, run };
}
