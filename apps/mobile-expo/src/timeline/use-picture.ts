import type { Connection } from "@compa/client";
import { type GetPictureResponse, PictureService } from "@compa/proto/picture";
import { useCallback, useEffect, useRef } from "react";
import { useApp } from "../state/context.ts";
import { type Fetched, useFetched } from "../ui/fetched.tsx";

const KEPT_BYTES = 16 * 1024 * 1024;

/** One computer's pictures. They come one at a time, so that those which were only scrolled past are never fetched. */
class Pictures {
  readonly #connection: Connection;
  /** The one that was last used is last. */
  readonly #kept = new Map<string, GetPictureResponse>();
  #queue: Promise<unknown> = Promise.resolve();

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  kept(id: string): GetPictureResponse | undefined {
    return this.#kept.get(id);
  }

  load(session: string, id: string, isWanted: () => boolean): Promise<GetPictureResponse | undefined> {
    const loading = this.#queue.then(async () => {
      if (!isWanted()) return undefined;
      const picture =
        this.kept(id) ?? (await this.#connection.call(PictureService.method.getPicture, { session, id }, "bulk"));
      this.#keep(id, picture);
      return picture;
    });
    this.#queue = loading.catch(() => {});
    return loading;
  }

  #keep(id: string, picture: GetPictureResponse): void {
    this.#kept.delete(id);
    this.#kept.set(id, picture);
    let bytes = 0;
    for (const [older, { data }] of [...this.#kept].reverse()) {
      bytes += data.length;
      if (bytes > KEPT_BYTES) this.#kept.delete(older);
    }
  }
}

const byConnection = new WeakMap<Connection, Pictures>();

/** A picture of a tool call, fetched while its row is near the screen. */
export function usePicture(session: string, id: string): Fetched<GetPictureResponse | undefined> {
  const { connection } = useApp().link;
  const pictures = byConnection.get(connection) ?? new Pictures(connection);
  byConnection.set(connection, pictures);
  const shown = useRef(true);
  useEffect(() => {
    shown.current = true;
    return () => {
      shown.current = false;
    };
  }, []);
  const fetched = useFetched(
    useCallback(() => pictures.load(session, id, () => shown.current), [pictures, session, id]),
  );
  return { ...fetched, value: fetched.value ?? pictures.kept(id) };
}
