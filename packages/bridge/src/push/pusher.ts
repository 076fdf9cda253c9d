import { randomBytes } from "node:crypto";
import { Scope } from "@compa/proto/device";
import { Channel } from "@compa/proto/push";
import { callerOf } from "../devices/device.ts";
import { type Caller, reaches } from "../server/access.ts";
import type { Servers } from "./addresses.ts";
import { type Delivery, unreachable } from "./delivery.ts";
import { currentNews, type News, type Topic, targetOf } from "./news.ts";
import { sendNtfy } from "./ntfy.ts";
import type { PushParts } from "./parts.ts";
import { afterLook, afterPush, type Look, plan, pruned } from "./policy.ts";
import { type Subscription, type Subscriptions, timeZoneOf } from "./subscriptions.ts";

/** A timer stands still while the computer sleeps, so the clock is read again this often while anything waits. */
const RECHECK_MS = 1000;
const AFTER_CHANGE_MS = 100;
const FIRST_RETRY_MS = 5000;
const LAST_RETRY_MS = 10 * 60_000;
/** As Expo advises. */
const RECEIPT_MS = 15 * 60_000;
const TAPS_KEPT = 100;
const TAP_ID_BYTES = 12;

/** Follows the inbox and the sessions, and does for each subscription what the policy says. */
export class Pusher {
  readonly #parts: PushParts;
  readonly #store: Subscriptions;
  readonly #servers: Servers;
  readonly #looks = new Map<string, Look>();
  /** The devices for which a service is being called. */
  readonly #busy = new Set<string>();
  #timer: NodeJS.Timeout | undefined;
  #timerDue = Infinity;

  constructor(parts: PushParts, store: Subscriptions, servers: Servers) {
    this.#parts = parts;
    this.#store = store;
    this.#servers = servers;
    parts.inbox.subscribe(() => this.wake(AFTER_CHANGE_MS));
    void this.#followSessions();
    this.wake();
  }

  wake(afterMs = 0): void {
    const due = performance.now() + afterMs;
    if (due >= this.#timerDue) return;
    clearTimeout(this.#timer);
    this.#timerDue = due;
    this.#timer = setTimeout(() => this.#review(), afterMs).unref();
  }

  looked(subscription: Subscription, look: Look): void {
    this.#looks.set(subscription.device, look);
    const memory = afterLook(subscription.memory, this.#newsFor(subscription), look);
    if (memory !== subscription.memory) this.#store.save({ ...subscription, memory });
    this.wake();
  }

  async test(subscription: Subscription): Promise<Delivery> {
    const seconds = Math.ceil(((subscription.throttledUntil ?? 0) - this.#parts.now()) / 1000);
    if (seconds > 0)
      return { kind: "later", problem: `The push service asked for a pause. Try again in ${seconds} s.` };
    return this.#push(subscription, { news: [], reminder: false });
  }

  async #followSessions(): Promise<void> {
    const { sessionLog, signal } = this.#parts;
    for (const next = sessionLog.changes.follow(signal); !signal.aborted; await next()) this.wake(AFTER_CHANGE_MS);
  }

  /** A topic that no phone has claimed is the owner's. */
  #reader({ device }: Subscription): Caller {
    const paired = this.#parts.devices.paired().find(({ id }) => id === device);
    return paired ? callerOf(paired, this.#parts.now(), this.#parts.originalOf) : { kind: "owner" };
  }

  #newsFor(subscription: Subscription): News[] {
    const { inbox, sessions } = this.#parts;
    const reader = this.#reader(subscription);
    const records = sessions.all().map(({ record }) => record);
    return currentNews(inbox.pending(), records).filter(
      ({ request, at, workspace }) => (request || at >= subscription.since) && reaches(reader, workspace),
    );
  }

  #review(): void {
    this.#timerDue = Infinity;
    if (this.#parts.signal.aborted) return;
    try {
      for (const subscription of this.#store.all()) if (!this.#busy.has(subscription.device)) this.#serve(subscription);
    } catch (error) {
      this.#parts.log.error("Could not plan the pushes", error);
    }
  }

  #serve(subscription: Subscription): void {
    const { device, memory, quietHours, receipt } = subscription;
    const now = this.#parts.now();
    const quiet = quietHours && { ...quietHours, timeZone: timeZoneOf(subscription) };
    const next = plan(memory, { alerts: this.#newsFor(subscription), look: this.#looks.get(device), quiet, now });
    if (next.kind === "push")
      this.#occupy(device, this.#push(subscription, { news: next.alerts, reminder: next.reminder }));
    else if (receipt && now >= receipt.due) this.#occupy(device, this.#checkReceipt(subscription, receipt.ticket));
    else if (next.kind === "wait") this.wake(Math.min(next.until - now, RECHECK_MS));
    else if (receipt) this.wake(receipt.due - now);
  }

  #occupy(device: string, work: Promise<unknown>): void {
    this.#busy.add(device);
    void work
      .catch((error) => this.#parts.log.error("Could not record a push", error))
      .finally(() => {
        this.#busy.delete(device);
        this.wake(AFTER_CHANGE_MS);
      });
  }

  /** For a device that has not yet said where it has the app from. */
  async #wifiUrl(): Promise<string | undefined> {
    const [best] = await this.#parts.devices.addresses();
    return best && `http://${best.host}:${this.#parts.listener.port}/`;
  }

  async #send(subscription: Subscription, topic: Topic, id: string): Promise<Delivery> {
    const { address, appUrl } = subscription;
    const reader = this.#reader(subscription);
    switch (address.channel) {
      case Channel.NTFY:
        return sendNtfy(address.url, topic, id, appUrl ?? (await this.#wifiUrl()));
      case Channel.EXPO:
        return (await import("./expo.ts")).sendExpo(this.#servers.get(Channel.EXPO), address.token, topic, id);
      case Channel.WEB_PUSH: {
        if (!this.#servers.allowsEndpoint(address.url)) {
          return { kind: "gone", problem: "The browser's push service is no longer allowed. Set it up again." };
        }
        const mayAnswer = reader.kind === "device" && reader.scope >= Scope.ANSWER;
        return (await import("./web-push.ts")).sendWebPush(this.#parts.settings, address, topic, mayAnswer);
      }
    }
  }

  async #push(subscription: Subscription, topic: Topic): Promise<Delivery> {
    const id = randomBytes(TAP_ID_BYTES).toString("hex");
    const delivery = await this.#send(subscription, topic, id).catch(unreachable);
    const now = this.#parts.now();
    this.#record(subscription, delivery, (current) => {
      if (delivery.kind === "later") return putOff(current, delivery.afterMs, now);
      const told = topic.news.length > 0 ? afterPush(current.memory, topic.news, now) : current.memory;
      const ticket = delivery.kind === "sent" && delivery.ticket;
      return {
        failures: 0,
        // A test that gets through shows that the wait after a failure may end.
        memory: pruned(
          current.failures && topic.news.length === 0 ? { ...told, restUntil: 0 } : told,
          this.#newsFor(current),
        ),
        taps: [...current.taps, { id, ...targetOf(topic) }].slice(-TAPS_KEPT),
        receipt: current.receipt ?? (ticket ? { ticket, due: now + RECEIPT_MS } : undefined),
      };
    });
    this.wake(AFTER_CHANGE_MS);
    return delivery;
  }

  /** One receipt at a time is enough to learn that a phone is gone. */
  async #checkReceipt(subscription: Subscription, ticket: string): Promise<void> {
    const { readReceipt } = await import("./expo.ts");
    const verdict = await readReceipt(this.#servers.get(Channel.EXPO), ticket).catch(() => undefined);
    this.#record(subscription, verdict?.kind === "sent" ? undefined : verdict, () => ({ receipt: undefined }));
  }

  /** Does nothing if the subscription was replaced or removed while its service was being called. */
  #record(
    before: Subscription,
    delivery: Delivery | undefined,
    change: (current: Subscription) => Partial<Subscription>,
  ): void {
    const { signal, log } = this.#parts;
    const current = signal.aborted ? undefined : this.#store.all().find(({ address }) => address === before.address);
    if (!current) return;
    const problem = delivery?.kind === "sent" ? "" : (delivery?.problem ?? current.problem);
    if (problem && problem !== current.problem) log.warn(`A push failed. ${problem}`);
    if (delivery?.kind === "gone") this.#store.remove(current.device);
    else this.#store.save({ ...current, ...change(current), problem });
  }
}

/** Nothing is queued: the policy is asked again later, so what was settled meanwhile is never sent. */
function putOff({ memory, failures }: Subscription, afterMs: number | undefined, now: number): Partial<Subscription> {
  const restUntil = now + (afterMs ?? Math.min(FIRST_RETRY_MS * 2 ** failures, LAST_RETRY_MS));
  return { memory: { ...memory, restUntil }, failures: failures + 1, throttledUntil: afterMs && restUntil };
}
