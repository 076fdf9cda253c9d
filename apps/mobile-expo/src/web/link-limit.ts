/** Of a browser's six connections to an HTTP/1.1 host, each link holds one, and one must stay free for sending. */
const MOST_LINKS = 5;

const overHttp1 = new Set<string>();
const links = new Map<AbortSignal, string>();

new PerformanceObserver((entries) => {
  for (const entry of entries.getEntries()) {
    if (!(entry instanceof PerformanceResourceTiming) || !entry.name.startsWith("https:")) continue;
    const { origin } = new URL(entry.name);
    if (entry.nextHopProtocol.startsWith("http/1")) overHttp1.add(origin);
    else if (entry.nextHopProtocol) overHttp1.delete(origin);
  }
}).observe({ type: "resource", buffered: true });

export function hasNoRoomAt(url: string): boolean {
  const held = [...links.values()].filter((origin) => overHttp1.has(origin) && `${url}/`.startsWith(`${origin}/`));
  return held.length >= MOST_LINKS;
}

/** Refuses the link that would hold up the answers on all the others. The client aborts every link when it ends. */
export const fetchWithinLimit: typeof fetch = async (input, init) => {
  const signal = init?.signal;
  if (signal && typeof input === "string" && input.endsWith("/Open")) {
    if (hasNoRoomAt(input)) throw new Error("The browser has no connection to spare.");
    links.set(signal, new URL(input).origin);
    signal.addEventListener("abort", () => links.delete(signal));
  }
  return fetch(input, init);
};
