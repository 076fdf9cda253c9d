import { describeError } from "@compa/client";
import { ChangeRange, type GetRepositoryResponse, type ListChangesResponse, ReviewService } from "@compa/proto/review";
import { useEffect } from "react";
import { createStore, useStore } from "zustand";
import type { App } from "../state/app.ts";
import { useApp, useAppState, useOnline, useSession } from "../state/context.ts";
import { type Fetched, useReloadOnReturn } from "../ui/fetched.tsx";
import { useCannot } from "../ui/scope.ts";
import { type Place, rangesAt } from "./place.ts";

type Loaded<Value> = Omit<Fetched<Value>, "reload">;

interface ReviewState {
  range: ChangeRange;
  changes: Loaded<ListChangesResponse>;
  repository: Loaded<GetRepositoryResponse>;
  /** A commit's message, until it is committed. */
  message: string;
}

/** What the bridge last said of one place. The list, the diff and the ship bar share it, so they cannot disagree. */
export class Review {
  readonly store;
  /** The file whose diff was last open, where the list opens again. */
  opened?: string;
  readonly #app: App;
  readonly #place: Place;
  #newest = 0;

  constructor(app: App, place: Place) {
    this.#app = app;
    this.#place = place;
    const kept = rangesAt(place).find(({ value }) => value === app.saved.reviewRange())?.value;
    const range = kept ?? (place.session ? ChangeRange.SESSION : ChangeRange.BRANCH);
    this.store = createStore<ReviewState>(() => ({ range, changes: {}, repository: {}, message: "" }));
  }

  choose(range: ChangeRange): void {
    if (range === this.store.getState().range) return;
    void this.#app.saved.saveReviewRange(range);
    this.store.setState({ range, changes: {} });
    this.reload();
  }

  /** Several components ask in the same render, and only the last of them is heard. */
  readonly reload = (): void => {
    const mine = ++this.#newest;
    void Promise.resolve().then(() => this.#load(() => mine === this.#newest));
  };

  async #load(wanted: () => boolean): Promise<void> {
    const { link, store } = this.#app;
    if (!wanted() || store.getState().view.link.kind !== "online") return;
    const { session } = this.#place;
    const request = { ...(session ? { session } : this.#place), range: this.store.getState().range };
    const changes = await settle(async () => link.connection.call(ReviewService.method.listChanges, request, "bulk"));
    if (!wanted()) return;
    this.store.setState((state) => ({ changes: { value: state.changes.value, ...changes } }));
    const workspace = changes.value?.workspace || this.#place.workspace;
    if (!workspace) return;
    const repository = await settle(async () =>
      link.connection.call(ReviewService.method.getRepository, { workspace }, "bulk"),
    );
    if (wanted()) this.store.setState((state) => ({ repository: { value: state.repository.value, ...repository } }));
  }
}

function settle<Value>(call: () => Promise<Value>): Promise<Loaded<Value>> {
  return call().then(
    (value) => ({ value }),
    (error: unknown) => ({ problem: describeError(error) }),
  );
}

const KEPT_PLACES = 8;
const reviews = new WeakMap<App, Map<string, Review>>();

function reviewOf(app: App, place: Place): Review {
  const places = reviews.get(app) ?? new Map<string, Review>();
  const name = place.session ?? place.workspace ?? "";
  const review = places.get(name) ?? new Review(app, place);
  places.delete(name);
  reviews.set(app, new Map([...places.set(name, review)].slice(-KEPT_PLACES)));
  return review;
}

export interface Reviewing {
  review: Review;
  range: ChangeRange;
  workspace: string;
  changes: Fetched<ListChangesResponse>;
  repository: Fetched<GetRepositoryResponse>;
  /** Why this device may not review. Empty if it may. */
  cannot: string;
}

/** Loads again when an agent in that folder starts, waits or stops, when the link is back, and when the person returns to the app. */
export function useReview(place: Place): Reviewing {
  const own = useSession(place.session)?.workspace ?? place.workspace;
  const review = reviewOf(useApp(), { session: place.session, workspace: own });
  const { reload, store } = review;
  const range = useStore(store, (state) => state.range);
  const changes = { ...useStore(store, (state) => state.changes), reload };
  const repository = { ...useStore(store, (state) => state.repository), reload };
  const workspace = changes.value?.workspace || own || "";
  const cannot = useCannot("review changes");
  const online = useOnline();
  const turns = useAppState(({ view }) =>
    view.sessions.list
      .filter((session) => session.workspace === own)
      .map((session) => `${session.id} ${session.state} ${session.announcement?.at}`)
      .sort()
      .join(),
  );
  // biome-ignore lint/correctness/useExhaustiveDependencies: `turns` is there to cause a fetch.
  useEffect(() => {
    if (online && !cannot) reload();
  }, [online, cannot, reload, turns]);
  useReloadOnReturn(changes);
  return { review, range, workspace, changes, repository, cannot };
}
