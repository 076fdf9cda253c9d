import { describeError } from "@compa/client";
import { useEffect, useState } from "react";
import { useOnline } from "../state/context.ts";

const TYPING_PAUSE_MS = 150;

type Load<Value> = (signal: AbortSignal) => Promise<Value>;

interface Answer<Value> {
  /** The last that came, which may be for an earlier `load`. */
  value?: Value;
  problem?: string;
  /** The answer to this very `load` has come. */
  fresh: boolean;
}

/** Calls `load` after a pause in the typing, and cancels the call when there is a new one. */
export function useAsTyped<Value>(load: Load<Value> | undefined): Answer<Value> {
  const online = useOnline();
  const [state, setState] = useState<Omit<Answer<Value>, "fresh"> & { of?: Load<Value> }>({});
  useEffect(() => {
    if (!load) setState({});
    if (!load || !online) return;
    const leaving = new AbortController();
    const timer = setTimeout(async () => {
      const answer = await load(leaving.signal).then(
        (value) => ({ value }),
        (error: unknown) => ({ problem: describeError(error) }),
      );
      if (!leaving.signal.aborted) setState({ ...answer, of: load });
    }, TYPING_PAUSE_MS);
    return () => {
      clearTimeout(timer);
      leaving.abort();
    };
  }, [load, online]);
  return load ? { ...state, fresh: state.of === load } : { fresh: false };
}
