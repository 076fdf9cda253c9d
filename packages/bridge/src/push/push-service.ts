import type { MessageInitShape } from "@bufbuild/protobuf";
import { invalid } from "@compa/local/refusal";
import {
  type AttendRequest,
  Channel,
  PushService,
  type SubscribeRequest,
  type SubscriptionSchema,
} from "@compa/proto/push";
import { lazy } from "@compa/serve/lazy";
import { RateLimit } from "@compa/serve/rate-limit";
import { Code, ConnectError } from "@connectrpc/connect";
import { noSuchDevice } from "../devices/device.ts";
import { type Caller, isLimited } from "../server/access.ts";
import type { Api } from "../server/api.ts";
import { expoToken, Servers, withoutPassword } from "./addresses.ts";
import type { PushParts } from "./parts.ts";
import { emptyMemory } from "./policy.ts";
import { type Address, type Subscription, Subscriptions, timeZoneOf, UNCLAIMED } from "./subscriptions.ts";

const MINUTES_A_DAY = 24 * 60;
const TRIES_AT_ONCE = 10;
const ONE_MORE_TRY_MS = 30_000;
const APP_URL = /^(?:https?|codecompa|exp):\/\/(?!.*[?#])[\x21-\x7e]{0,300}$/;

type Whereabouts = Pick<Subscription, "appUrl" | "timeZone">;

function isTimeZone(timeZone: string): boolean {
  try {
    return !!timeZone && !!new Intl.DateTimeFormat("en", { timeZone });
  } catch {
    return false;
  }
}

/** Registers PushService. The policy and the senders load once there is a subscription. */
export async function servePush(api: Api, parts: PushParts): Promise<void> {
  const { devices, settings, now, signal } = parts;
  if (signal.aborted) return;
  const store = new Subscriptions(parts.database, () => devices.paired());
  const servers = new Servers(settings);
  /** As each device last reported, for a subscription that it may get later. */
  const reported = new Map<string, Whereabouts>();
  const pusher = lazy(async () => new (await import("./pusher.ts")).Pusher(parts, store, servers));
  const nameOf = (device: string): string | undefined => devices.paired().find(({ id }) => id === device)?.name;

  const describe = (subscription: Subscription): MessageInitShape<typeof SubscriptionSchema> => {
    const { device, address, quietHours, problem } = subscription;
    return {
      ...{ deviceId: device, deviceName: nameOf(device), channel: address.channel, quietHours, problem },
      address: address.channel === Channel.EXPO ? address.token : withoutPassword(address.url),
      timeZone: timeZoneOf(subscription),
    };
  };

  /** The device that a call is about. Undefined if the owner named none. */
  const deviceOf = (caller: Caller, named = ""): string | undefined => {
    if (caller.kind === "device") return caller.id;
    if (named && !nameOf(named)) throw noSuchDevice();
    return named || undefined;
  };
  const chosen = (caller: Caller, named?: string): Subscription[] => {
    const device = deviceOf(caller, named);
    return store.all().filter((subscription) => device === undefined || subscription.device === device);
  };
  const atLeastOne = (caller: Caller, named: string): Subscription[] => {
    const subscriptions = chosen(caller, named);
    if (subscriptions.length > 0) return subscriptions;
    const next = caller.kind === "device" ? "Choose a channel first." : 'Turn them on with "compa notify ntfy".';
    throw new ConnectError(`Notifications are off. ${next}`, Code.FailedPrecondition);
  };

  const tries = new RateLimit(TRIES_AT_ONCE, ONE_MORE_TRY_MS, now);
  /** A test or a new subscription pushes at once, and a service's quota is the whole computer's. */
  const charge = (caller: Caller, what: "test" | "subscribe"): void => {
    if (caller.kind !== "device" || tries.charge(`${what} ${caller.id}`)) return;
    throw new ConnectError("That was tried too often. Wait a minute.", Code.ResourceExhausted);
  };

  const addressOf = ({ channel }: SubscribeRequest, caller: Caller, before: Address | undefined): Address => {
    if (channel.case === "webPush" && caller.kind === "device") return servers.webEndpoint(channel.value);
    if (channel.case === "expoToken" && caller.kind === "device") return expoToken(channel.value);
    if (channel.case !== "ntfy") throw invalid("That channel cannot be set up from here. Use the app.");
    if (channel.value.url && caller.kind === "device") {
      throw new ConnectError(
        'Only the owner names a server. Run "compa notify ntfy URL" on the computer.',
        Code.PermissionDenied,
      );
    }
    return servers.ntfyTopic(channel.value.url, before);
  };

  const noteWhereabouts = (device: string, { appUrl, timeZone }: AttendRequest): Whereabouts => {
    const known = { ...reported.get(device) };
    if (APP_URL.test(appUrl)) known.appUrl = appUrl;
    // Checking a name loads the calendar's data, which a bridge with no subscription has no need of.
    if (/^[\w/+:-]{1,64}$/.test(timeZone)) known.timeZone = timeZone;
    reported.set(device, known);
    return known;
  };
  const withWhereabouts = (subscription: Subscription, { appUrl, timeZone = "" }: Whereabouts = {}): Subscription => {
    const moved = timeZone !== subscription.timeZone && isTimeZone(timeZone);
    if (!moved && (!appUrl || appUrl === subscription.appUrl)) return subscription;
    return { ...subscription, ...(appUrl && { appUrl }), ...(moved && { timeZone }) };
  };

  api.add(PushService, {
    async attend(request, { caller }) {
      const device = deviceOf(caller) ?? UNCLAIMED;
      const whereabouts = noteWhereabouts(device, request);
      const look = { at: now(), inbox: request.inbox, request: request.request, session: request.session };
      const ntfyHost = new URL(servers.get(Channel.NTFY)).host;
      if (store.all().length === 0) return { ntfyHost };
      const running = await pusher();
      const unclaimed = isLimited(caller) ? undefined : store.get(UNCLAIMED);
      if (unclaimed) running.looked(unclaimed, look);
      const before = store.get(device) ?? store.inherit(device, whereabouts.appUrl);
      if (!before) return { ntfyHost };
      const own = withWhereabouts(before, whereabouts);
      if (own !== before) store.save(own);
      running.looked(own, look);
      return { ntfyHost, subscription: describe(own) };
    },

    listSubscriptions: () => ({ subscriptions: store.all().map(describe) }),

    async getWebPushKey() {
      const { vapidKeys } = await import("./web-push.ts");
      return { key: Buffer.from(vapidKeys(settings).publicKey, "base64url") };
    },

    async subscribe(request, { caller }) {
      const device = deviceOf(caller, request.deviceId) ?? store.phones()[0]?.id ?? UNCLAIMED;
      const before = store.get(device);
      const address = addressOf(request, caller, before?.address);
      const same = JSON.stringify(address) === JSON.stringify(before?.address);
      if (!same) charge(caller, "subscribe");
      const fresh = { device, address, failures: 0, problem: "", throttledUntil: undefined, receipt: undefined };
      const memory = { ...(before?.memory ?? emptyMemory), restUntil: 0 };
      const made = before && same ? before : { since: now(), taps: [], ...before, ...fresh, memory };
      const subscription = withWhereabouts(made, reported.get(device));
      store.save(subscription);
      (await pusher()).wake();
      return { subscription: describe(subscription) };
    },

    unsubscribe({ deviceId }, { caller }) {
      for (const { device } of chosen(caller, deviceId)) store.remove(device);
      return {};
    },

    async setQuietHours({ deviceId, quietHours: hours }, { caller }) {
      if (hours && (hours.start === hours.end || Math.max(hours.start, hours.end) >= MINUTES_A_DAY)) {
        throw invalid("Quiet hours need two different times of day, such as 22:00 and 07:00.");
      }
      const quietHours = hours && { start: hours.start, end: hours.end };
      for (const subscription of atLeastOne(caller, deviceId)) store.save({ ...subscription, quietHours });
      (await pusher()).wake();
      return {};
    },

    async sendTest({ deviceId }, { caller }) {
      const subscriptions = atLeastOne(caller, deviceId);
      charge(caller, "test");
      const running = await pusher();
      const deliveries = await Promise.all(subscriptions.map((subscription) => running.test(subscription)));
      const problems = deliveries.flatMap((delivery, index) => {
        const name = subscriptions.length > 1 && nameOf(subscriptions[index]?.device ?? "");
        return delivery.kind === "sent" ? [] : [name ? `${name}: ${delivery.problem}` : delivery.problem];
      });
      if (problems.length > 0) throw new ConnectError(problems.join(" "), Code.FailedPrecondition);
      return {};
    },

    resolvePush({ id }, { caller }) {
      // One phone may hold two pairings, in its browser and on its home screen.
      const taps = (isLimited(caller) ? chosen(caller) : store.all()).flatMap(({ taps }) => taps);
      const tap = taps.find((tap) => tap.id === id);
      if (!tap) throw new ConnectError("That notification is too old. Look in the inbox.", Code.NotFound);
      return { requests: tap.requests, session: tap.session };
    },

    setPushServer({ channel, url }) {
      servers.set(channel, url);
      return {};
    },
  });
  if (store.all().length > 0) await pusher();
}
