import { newKey } from "@compa/client";
import { useEffect } from "react";
import { createStore, useStore } from "zustand";
import type { App } from "../state/app.ts";
import { useApp } from "../state/context.ts";
import { type Anchor, type Comment, followUpOf, isAt, isComment, withComment } from "./comments.ts";
import type { Place } from "./place.ts";

/** The comments of one place. `key` changes with them, so a send that is repeated, even after a reload, arrives once. */
interface Batch {
  place: string;
  key: string;
  comments: Comment[];
}

function isBatch(value: unknown): value is Batch {
  const fields = new Map(Object.entries(value ?? {}));
  const comments: unknown = fields.get("comments");
  const named = typeof fields.get("place") === "string" && typeof fields.get("key") === "string";
  return named && Array.isArray(comments) && comments.every(isComment);
}

/** One computer's comments that have not been sent. Every change is stored at once. */
class Unsent {
  readonly store = createStore<{ batches: Batch[] }>(() => ({ batches: [] }));
  readonly #app: App;
  readonly #bridgeKey: string;
  /** Whether storage holds what memory does. Another tab may then have added to it. */
  #stored = true;

  constructor(app: App) {
    this.#app = app;
    this.#bridgeKey = app.store.getState().pairing.bridgeKey;
    this.read();
  }

  readonly read = (): void => {
    if (this.#stored) this.store.setState({ batches: this.#app.saved.comments(this.#bridgeKey).filter(isBatch) });
  };

  change(place: string, edit: (comments: Comment[]) => Comment[]): void {
    this.read();
    const before = this.store.getState().batches;
    const comments = edit(before.find((batch) => batch.place === place)?.comments ?? []);
    const batches = before.filter((batch) => batch.place !== place);
    if (comments.length > 0) batches.push({ place, key: newKey(this.#app.host.runtime), comments });
    this.store.setState({ batches });
    void this.#app.saved.saveComments(this.#bridgeKey, batches).then((stored) => {
      this.#stored = stored;
    });
  }
}

const unsentOf = new WeakMap<App, Unsent>();
const NONE: Comment[] = [];

export interface Comments {
  comments: readonly Comment[];
  write(anchor: Anchor, text: string): void;
  /** As one follow-up. They stay here until the bridge has taken it. */
  send(session: string): Promise<void>;
}

export function useComments({ session, workspace }: Place): Comments {
  const app = useApp();
  const unsent = unsentOf.get(app) ?? new Unsent(app);
  unsentOf.set(app, unsent);
  useEffect(() => {
    unsent.read();
    return app.host.storage.watch?.(unsent.read);
  }, [app, unsent]);
  const place = session ?? workspace ?? "";
  const batch = useStore(unsent.store, ({ batches }) => batches.find((found) => found.place === place));
  const comments = batch?.comments ?? NONE;
  return {
    comments,
    write: (anchor, text) => unsent.change(place, (all) => withComment(all, anchor, text)),
    async send(to) {
      await app.link.connection.sendFollowUp(to, followUpOf(comments), batch?.key);
      const wasSent = (now: Comment): boolean => comments.some((sent) => isAt(sent, now) && sent.text === now.text);
      unsent.change(place, (all) => all.filter((comment) => !wasSent(comment)));
    },
  };
}
