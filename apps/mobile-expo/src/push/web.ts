import type { Hub } from "../state/hub.ts";
import { navigation, routeOf } from "../web/router.ts";
import { Push } from "./push.ts";
import { registrations, release, webChannel } from "./web-channel.ts";
import type { WorkerMessage } from "./worker-link.ts";

const TOUCHES = ["pointerdown", "pointermove", "keydown", "wheel", "touchmove", "click"];
/** The offline copy is fetched once the first screen has had the network to itself. */
const SHELL_DELAY_MS = 3000;

/** With no worker the app still works, though not offline. */
function ignore(): void {}

function serveWorkers(hub: Hub, push: Push): void {
  const { serviceWorker } = navigator;
  serviceWorker.onmessage = ({ data }: MessageEvent<WorkerMessage>) => {
    if (data.kind === "tapped") return navigation.open(routeOf(data.search));
    const app = hub.find(data.computer);
    // A hidden page may hold an inbox that is out of date.
    if (app && hub.host.isVisible()) void push.platform.own.clearSettled(app).catch(ignore);
  };
  const releaseUnpaired = async (): Promise<void> => {
    for (const computer of (await registrations()).keys()) if (!hub.find(computer)) await release(computer);
  };
  hub.across.subscribe(({ computers }, before) => {
    if (computers.length < before.computers.length) void releaseUnpaired().catch(ignore);
  });
  const upkeep = async (): Promise<void> => {
    await releaseUnpaired();
    await serviceWorker.register("sw.js");
    for (const registration of (await registrations()).values()) await registration.update();
  };
  setTimeout(() => void upkeep().catch(ignore), SHELL_DELAY_MS);
}

/** `tap` is the opaque id that the page was opened with. */
export function startPush(hub: Hub, tap: string | null): void {
  const push = new Push(hub, {
    appUrl: location.origin + location.pathname,
    android: /Android/.test(navigator.userAgent),
    // A browser on the computer itself is at the desk.
    offers: !/^(localhost|127\.0\.0\.1|\[::1\])$/.test(location.hostname),
    own: webChannel(hub.host),
    navigation,
    route: () => routeOf(location.search),
    openLink: (url) => void open(url, "_blank", "noopener"),
  });
  push.start();
  for (const name of TOUCHES) addEventListener(name, () => push.touched(), { passive: true });
  if ("serviceWorker" in navigator) serveWorkers(hub, push);
  if (!tap) return;
  navigation.replace({ name: "inbox" });
  void push.openTap(tap);
}
