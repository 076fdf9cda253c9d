import { base64Encode } from "@bufbuild/protobuf/wire";
import type { Primitives } from "@compa/tunnel";

export interface Posting {
  url: string;
  contentType: string;
  body: Uint8Array<ArrayBuffer>;
  /** The response has begun. */
  answered?(status: number): void;
  /** Gets the response's body as it arrives. Without it, the body is dropped. */
  chunk?(bytes: Uint8Array): void;
  /** Called once, later. `ok`: the status was 200 and the body came whole. */
  done(ok: boolean): void;
}

/** Makes one HTTP POST, and returns the way to abort it. */
export type Post = (posting: Posting) => () => void;

/** What the client needs from the platform. */
export interface Runtime {
  /** Must stream response bodies, so on native it is `expo/fetch`. */
  fetch: typeof globalThis.fetch;
  randomBytes(length: number): Uint8Array;
  /** Set in a browser, where it decides which addresses may be used. */
  pageOrigin?: string;
  /** False if the device has no network at all. Without it, the network is never blamed. */
  isOnline?(): boolean;
  /** Native only: the device's IPv4 address. With it, a bridge whose address changed is looked for on that subnet. */
  ownAddress?(): Promise<string | undefined>;
  /** In place of `fetch`, where the platform has something faster. */
  post?: Post;
  /** In place of those in plain JavaScript. */
  primitives?: Primitives;
}

async function fetchBody({ fetch }: Runtime, posting: Posting, signal: AbortSignal): Promise<boolean> {
  const response = await fetch(posting.url, {
    method: "POST",
    headers: { "content-type": posting.contentType, "connect-protocol-version": "1" },
    body: posting.body,
    redirect: "error",
    signal,
  });
  posting.answered?.(response.status);
  if (response.status !== 200) return false;
  if (!posting.chunk) {
    await response.arrayBuffer();
    return true;
  }
  const reader = response.body?.getReader();
  for (let read = await reader?.read(); read && !read.done; read = await reader?.read()) posting.chunk(read.value);
  return true;
}

export function postWith(runtime: Runtime): Post {
  if (runtime.post) return runtime.post;
  return (posting) => {
    const controller = new AbortController();
    fetchBody(runtime, posting, controller.signal).then(posting.done, () => posting.done(false));
    return () => controller.abort();
  };
}

const KEY_BYTES = 12;

/** Names a call, so that the bridge knows a retry of it. */
export function newKey(runtime: Runtime): string {
  return base64Encode(runtime.randomBytes(KEY_BYTES), "url");
}
