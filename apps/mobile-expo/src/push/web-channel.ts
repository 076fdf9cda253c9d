import { Channel, PushService } from "@compa/proto/push";
import type { Host } from "../host.ts";
import type { App } from "../state/app.ts";
import type { ChannelInit, Hindrance, OwnChannel } from "./platform.ts";
import { isSettled } from "./settled.ts";
import { computerOf, endpointOf, type Shown, scopeOf, workerPairings } from "./worker-link.ts";

const BLOCKED = "Notifications are blocked for this page. Allow them in the browser's site settings.";

function hindrance(host: Host): Hindrance | undefined {
  if (!isSecureContext) {
    return {
      text: "Web Push needs HTTPS, and this page came over plain HTTP. Run `compa remote tailscale` on the computer, or use a relay.",
    };
  }
  if (host.homeScreen === "needed") {
    const help = { label: "Add to Home Screen", route: { name: "move" } } as const;
    return { text: "An iPhone or iPad notifies only for an app on its Home Screen.", help };
  }
  if (!("serviceWorker" in navigator && "PushManager" in window && "Notification" in window)) {
    return { text: "This browser has no Web Push. Use ntfy, or another browser." };
  }
  return Notification.permission === "denied" ? { text: BLOCKED } : undefined;
}

/** By computer. */
export async function registrations(): Promise<Map<string, ServiceWorkerRegistration>> {
  const all = "serviceWorker" in navigator ? await navigator.serviceWorker.getRegistrations() : [];
  const here = new URL(".", location.href).href;
  return new Map(
    all.flatMap((registration) => {
      const computer = computerOf(registration.scope);
      return computer && registration.scope === here + scopeOf(computer) ? [[computer, registration] as const] : [];
    }),
  );
}

/** Unregistering ends the push subscription too. */
export async function release(computer: string): Promise<void> {
  const registration = (await registrations()).get(computer);
  if (!registration) return;
  await workerPairings.delete(computer);
  for (const notification of await registration.getNotifications()) notification.close();
  await registration.unregister();
}

async function activeRegistration(computer: string): Promise<ServiceWorkerRegistration> {
  const registration = await navigator.serviceWorker.register("push-worker.js", { scope: scopeOf(computer) });
  const coming = registration.installing ?? registration.waiting;
  while (!registration.active && coming && coming.state !== "redundant") {
    await new Promise((resolve) => coming.addEventListener("statechange", resolve, { once: true }));
  }
  return registration;
}

async function subscribeAnew(app: App): Promise<ChannelInit> {
  const { key } = await app.link.connection.call(PushService.method.getWebPushKey, {});
  try {
    const { pushManager } = await activeRegistration(app.id);
    // The push service may have dropped the one that the browser remembers.
    await (await pushManager.getSubscription())?.unsubscribe();
    const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: key.slice() });
    await workerPairings.set(app.id, app.store.getState().pairing);
    return endpointOf(subscription);
  } catch (cause) {
    throw new Error("The browser could not subscribe. Its push service may be off, or this window private. Try ntfy.", {
      cause,
    });
  }
}

export function webChannel(host: Host): OwnChannel {
  return {
    channel: Channel.WEB_PUSH,
    label: "This browser",
    description: "Encrypted. Shows the request, with Allow and Deny for a short command of low or medium risk.",
    hindrance: () => hindrance(host),

    async subscribe(app) {
      if ((await Notification.requestPermission()) !== "granted") throw new Error(BLOCKED);
      return subscribeAnew(app);
    },

    async reconcile(app, subscription) {
      if (!subscription) return void (await release(app.id));
      if (hindrance(host) || Notification.permission !== "granted") return undefined;
      const current = await (await registrations()).get(app.id)?.pushManager.getSubscription();
      if (!current) return subscribeAnew(app);
      await workerPairings.set(app.id, app.store.getState().pairing);
      return current.endpoint === subscription.address ? undefined : endpointOf(current);
    },

    async clearSettled(app) {
      for (const notification of (await (await registrations()).get(app.id)?.getNotifications()) ?? []) {
        const { requests, session }: Shown = notification.data;
        if (isSettled(app, requests, session)) notification.close();
      }
    },
  };
}
