import { randomBytes } from "node:crypto";
import { Agent, request } from "node:http";
import { nodePrimitives } from "@compa/tunnel/node";
import { type Post, postWith, type Runtime } from "./runtime.ts";

// An idle socket is dropped before a Node server would drop it (5 s), so that no request meets one as it closes.
const agent = new Agent({ keepAlive: true, timeout: 4000 });

// `fetch` is wrapped because merely reading the global loads it, which takes some 20 ms.
const fetchRuntime: Runtime = { fetch: (input, init) => fetch(input, init), randomBytes };

const post: Post = (posting) => {
  if (!posting.url.startsWith("http:")) return postWith(fetchRuntime)(posting);
  const headers = { "content-type": posting.contentType, "content-length": posting.body.length };
  let ok = false;
  const outgoing = request(posting.url, { method: "POST", agent, headers }, (response) => {
    posting.answered?.(response.statusCode ?? 0);
    if (response.statusCode !== 200) return void outgoing.destroy();
    response.on("end", () => {
      ok = true;
    });
    if (posting.chunk) response.on("data", posting.chunk);
    else response.resume();
  });
  // "close" follows every error, and reports it as `ok` being false.
  outgoing.on("error", () => {});
  outgoing.on("close", () => posting.done(ok));
  outgoing.end(posting.body);
  return () => outgoing.destroy();
};

/** For Node, where `node:http` and `node:crypto` take a fraction of the time of `fetch` and plain JavaScript. */
export const nodeRuntime: Runtime = { ...fetchRuntime, post, primitives: nodePrimitives };
