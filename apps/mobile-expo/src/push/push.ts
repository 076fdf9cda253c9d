import { describeError } from "@compa/client";
import { type AttendRequest, type AttendResponse, Channel, PushService, type QuietHours } from "@compa/proto/push";
import type { Route } from "../navigation.ts";
import type { App } from "../state/app.ts";
import type { Hub } from "../state/hub.ts";
import type { ChannelInit, PushPlatform } from "./platform.ts";
import { pushStore, type Standing } from "./store.ts";

/** How often touches are reported. With no subscription, the report only finds out about a new one. */
const TOUCH_GAP_MS = { subscribed: 1500, otherwise: 10_000 };

const { method } = PushService;

type Look = Partial<Pick<AttendRequest, "inbox" | "request" | "session">>;

function standingOf(app: App): Standing {
  return pushStore.getState().standings[app.id] ?? {};
}

function update(app: App, change: Standing): void {
  pushStore.setState(({ standings }) => ({
    standings: { ...standings, [app.id]: { ...standings[app.id], ...change } },
  }));
}

function isOnline(app: App): boolean {
  return app.store.getState().view.link.kind === "online";
}

/** Work in the background is done again at the next link or touch. */
function ignore(): void {}

/** Tells each computer what is being looked at, follows taps, and changes subscriptions. */
export class Push {
  readonly platform: PushPlatform;
  readonly #hub: Hub;
  readonly #stops = new Map<App, () => void>();
  readonly #lastReport = new WeakMap<App, { at: number; shown: string }>();

  constructor(hub: Hub, platform: PushPlatform) {
    this.#hub = hub;
    this.platform = platform;
  }

  /** Returns the function that stops it again. */
  start(): () => void {
    const hub = this.#hub;
    const stops = [
      hub.across.subscribe(({ computers }, before) => computers !== before.computers && this.#follow(computers)),
      hub.host.watchLifecycle(() => {
        for (const app of hub.computers.filter(isOnline)) void this.refresh(app).catch(ignore);
      }),
    ];
    this.#follow(hub.computers);
    pushStore.setState({ push: this, standings: {} });
    return () => {
      for (const stop of stops) stop();
      this.#follow([]);
      pushStore.setState({ push: undefined });
    };
  }

  /** An open app counts as looked at only while somebody touches it. */
  touched(): void {
    if (!this.#hub.host.isVisible() || this.#hub.store.getState().lock === "locked") return;
    const route = this.platform.route();
    for (const app of this.#hub.computers.filter(isOnline)) {
      const look = this.#lookAt(route, app);
      const [last, shown] = [this.#lastReport.get(app), JSON.stringify(look)];
      const { subscription } = standingOf(app);
      const recent = last && Date.now() - last.at < TOUCH_GAP_MS[subscription ? "subscribed" : "otherwise"];
      if (recent && (!subscription || last.shown === shown)) continue;
      this.#lastReport.set(app, { at: Date.now(), shown });
      void this.#attend(app, look).catch(ignore);
    }
  }

  /** Says that nobody is known to look, learns the subscription, and tidies up after it. */
  async refresh(app: App): Promise<void> {
    const { own } = this.platform;
    this.#lastReport.delete(app);
    const { subscription } = await this.#attend(app, {});
    if (standingOf(app).busy) return;
    await own.clearSettled(app);
    const channel = await own.reconcile(app, subscription?.channel === own.channel ? subscription : undefined);
    if (channel)
      update(app, { subscription: (await app.link.connection.call(method.subscribe, { channel })).subscription });
  }

  /** Opens what an ntfy or Expo push was about, on whichever computer knows its id. */
  async openTap(id: string): Promise<void> {
    const asked = this.#hub.computers.map(async (app): Promise<Route | undefined> => {
      const { requests, session } = await app.link.connection.call(method.resolvePush, { id });
      const request = requests.length === 1 ? requests[0] : undefined;
      if (!request && !session) return undefined;
      return { name: request ? "inbox" : "sessions", computer: app.id, id: request || session };
    });
    try {
      const route = await Promise.any(asked);
      if (route) this.platform.navigation.open(route);
    } catch (error) {
      if (error instanceof AggregateError && error.errors[0]) this.#hub.notify(describeError(error.errors[0]));
    }
  }

  /** Turns a channel on, which ends in a test push; with `UNSPECIFIED`, turns notifications off. */
  choose(app: App, chosen: Channel): Promise<void> {
    return this.#change(app, async () => {
      const { connection } = app.link;
      if (!chosen) return void (await connection.call(method.unsubscribe, {}));
      const channel: ChannelInit =
        chosen === Channel.NTFY ? { case: "ntfy", value: {} } : await this.platform.own.subscribe(app);
      const { subscription } = await connection.call(method.subscribe, { channel });
      update(app, { subscription });
      return sendTest(app);
    });
  }

  test(app: App): Promise<void> {
    return this.#change(app, () => sendTest(app));
  }

  setQuietHours(app: App, quietHours: Pick<QuietHours, "start" | "end"> | undefined): Promise<void> {
    return this.#change(app, async () => void (await app.link.connection.call(method.setQuietHours, { quietHours })));
  }

  async #change(app: App, work: () => Promise<string | undefined>): Promise<void> {
    update(app, { busy: true, outcome: undefined });
    const outcome = await work().then(
      (text) => (text ? { text, failed: false } : undefined),
      (error) => ({ text: describeError(error), failed: true }),
    );
    update(app, { busy: false, outcome });
    await this.refresh(app).catch(ignore);
  }

  #lookAt({ name, computer, id }: Route, app: App): Look {
    if (!id) return { inbox: name === "inbox" };
    if (this.#hub.find(computer) !== app) return {};
    return name === "inbox" ? { request: id } : name === "sessions" ? { session: id } : {};
  }

  async #attend(app: App, look: Look): Promise<AttendResponse> {
    const whereabouts = { appUrl: this.platform.appUrl, timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone };
    const response = await app.link.connection.call(method.attend, { ...whereabouts, ...look });
    update(app, { subscription: response.subscription, ntfyHost: response.ntfyHost });
    return response;
  }

  #follow(computers: readonly App[]): void {
    for (const [app, stop] of this.#stops) {
      if (computers.includes(app)) continue;
      stop();
      this.#stops.delete(app);
    }
    for (const app of computers) if (!this.#stops.has(app)) this.#stops.set(app, this.#watch(app));
  }

  #watch(app: App): () => void {
    const { own } = this.platform;
    if (isOnline(app)) void this.refresh(app).catch(ignore);
    return app.store.subscribe(({ view, pairing }, before) => {
      if (view.link.kind !== "online") return;
      if (before.view.link.kind !== "online" || pairing !== before.pairing) void this.refresh(app).catch(ignore);
      else if (
        view.inbox.pending !== before.view.inbox.pending &&
        standingOf(app).subscription?.channel === own.channel
      ) {
        void own.clearSettled(app).catch(ignore);
      }
    });
  }
}

async function sendTest(app: App): Promise<string> {
  await app.link.connection.call(method.sendTest, {});
  return "A test push was sent.";
}
