import { pair, parseOffer, type Runtime } from "@compa/client";
import { nodeRuntime } from "@compa/client/node-runtime";
import { makeOffer, openPhone } from "./devices-rig.ts";
import { startTestRelay } from "./relay-rig.ts";

/** Points a bridge at a real relay in this process. */
export async function addRelay(bridge, appUrl = "") {
  const relay = await startTestRelay({ limits: { opensPerMinute: 100_000 } });
  await bridge.owner.remote.setRelay({ url: relay.url, token: relay.token, appUrl });
  return relay;
}

/** A phone's network, on which the test takes routes away and gives them back. A route that goes, goes silently. */
export function phoneNetwork(more: Partial<Runtime> = {}) {
  const open = { direct: true, relay: true };
  const post: Runtime["post"] = (posting) => {
    const route = posting.url.includes("/b/") ? "relay" : "direct";
    if (!open[route]) {
      queueMicrotask(() => posting.done(false));
      return () => {};
    }
    const chunk = posting.chunk && ((bytes) => open[route] && posting.chunk(bytes));
    return nodeRuntime.post({ ...posting, chunk });
  };
  const runtime: Runtime = { ...nodeRuntime, post, isOnline: () => open.direct || open.relay, ...more };
  return { open, runtime };
}

/** A page of that origin. Its HTTPS addresses lead to the same loopback ports, without TLS. */
export function page(pageOrigin: string): Runtime {
  const post: Runtime["post"] = (posting) =>
    nodeRuntime.post({ ...posting, url: posting.url.replace("https:", "http:") });
  return { ...nodeRuntime, post, pageOrigin };
}

export async function pairFrom(url: string, runtime: Runtime, name = "Phone") {
  const phone = openPhone(await pair(parseOffer(url), name, runtime), runtime);
  await phone.becomes("online");
  return phone;
}

export async function offerUrl(bridge, terms = {}): Promise<string> {
  return (await makeOffer(bridge, terms)).url;
}
