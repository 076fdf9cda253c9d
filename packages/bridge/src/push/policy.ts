// When one subscription gets a push, and for what, as pure functions.

/** Time for the desk to answer, or to type the next prompt. */
export const GRACE_MS = 4000;
/** What comes due this soon after the first thing shares its push. */
export const GATHER_MS = 1000;
export const GAP_MS = 15_000;
export const REMIND_MS = 5 * 60_000;
/** How long after a touch somebody may still be looking. */
export const LOOK_MS = 8000;
/** After this, the end of a turn is no longer news. */
export const NEWS_MS = 3600_000;

const MINUTE_MS = 60_000;

/** Something that is worth a push for as long as it lasts. */
export interface Alert {
  /** A request's id, or a name for one announcement. */
  key: string;
  kind: "request" | "done" | "failed" | "notice";
  at: number;
  session: string;
}

/** What a device showed when it was last touched. */
export interface Look {
  at: number;
  inbox: boolean;
  request: string;
  session: string;
}

/** Plain JSON, and all that must survive a restart. */
export interface Memory {
  /** The alerts that were pushed or seen. */
  told: Record<string, { at: number; reminded?: boolean }>;
  /** No push before this. */
  restUntil: number;
}

export interface QuietHours {
  start: number;
  end: number;
  timeZone: string;
}

export interface Situation<A extends Alert> {
  alerts: readonly A[];
  look?: Look;
  quiet?: QuietHours;
  now: number;
}

export type Plan<A> =
  { kind: "idle" } | { kind: "wait"; until: number } | { kind: "push"; alerts: A[]; reminder: boolean };

export const emptyMemory: Memory = { told: {}, restUntil: 0 };

const clocks = new Map<string, Intl.DateTimeFormat>();

export function isQuiet({ start, end, timeZone }: QuietHours, now: number): boolean {
  const clock =
    clocks.get(timeZone) ?? new Intl.DateTimeFormat("en", { timeZone, timeStyle: "short", hourCycle: "h23" });
  clocks.set(timeZone, clock);
  const [hour = 0, minute = 0] = clock.format(now).split(":").map(Number);
  const time = hour * 60 + minute;
  return start < end ? time >= start && time < end : time >= start || time < end;
}

function shows(look: Look, alert: Alert): boolean {
  return look.inbox || look.request === alert.key || (!!look.session && look.session === alert.session);
}

/** Infinity if the person has been told of it as often as they will be. */
function nextTelling({ told }: Memory, alert: Alert): number {
  const before = told[alert.key];
  if (!before) return alert.at + GRACE_MS;
  return alert.kind === "request" && !before.reminded ? before.at + REMIND_MS : Infinity;
}

function afterTelling(memory: Memory, alerts: readonly Alert[], at: number): Memory {
  if (alerts.length === 0) return memory;
  const told = { ...memory.told };
  for (const { key } of alerts) told[key] = { at, reminded: key in told };
  return { ...memory, told };
}

export function afterPush(memory: Memory, pushed: readonly Alert[], now: number): Memory {
  return { ...afterTelling(memory, pushed, now), restUntil: now + GAP_MS };
}

/** A touch while an alert is on screen does the work of its push, or of a reminder that is due. */
export function afterLook(memory: Memory, alerts: readonly Alert[], look: Look): Memory {
  const seen = (alert: Alert): boolean => look.at >= (memory.told[alert.key] ? nextTelling(memory, alert) : alert.at);
  return afterTelling(
    memory,
    alerts.filter((alert) => shows(look, alert) && seen(alert)),
    look.at,
  );
}

/** Forgets the alerts that are over. */
export function pruned(memory: Memory, alerts: readonly Alert[]): Memory {
  const current = new Set(alerts.map(({ key }) => key));
  return { ...memory, told: Object.fromEntries(Object.entries(memory.told).filter(([key]) => current.has(key))) };
}

export function plan<A extends Alert>(memory: Memory, { alerts, look, quiet, now }: Situation<A>): Plan<A> {
  const waiting = alerts
    .filter((alert) => alert.kind === "request" || now < alert.at + NEWS_MS)
    .map((alert) => {
      const lookedAtUntil = look && shows(look, alert) ? look.at + LOOK_MS : 0;
      return { alert, due: Math.max(nextTelling(memory, alert), lookedAtUntil) };
    })
    .filter(({ due }) => due < Infinity);
  if (waiting.length === 0) return { kind: "idle" };
  const times = waiting.map(({ due }) => due);
  const first = Math.min(...times);
  const until = Math.max(memory.restUntil, ...times.filter((due) => due <= first + GATHER_MS));
  if (now < until) return { kind: "wait", until };
  if (quiet && isQuiet(quiet, now)) return { kind: "wait", until: now - (now % MINUTE_MS) + MINUTE_MS };
  const due = waiting.filter(({ due }) => due <= now).map(({ alert }) => alert);
  return { kind: "push", alerts: due, reminder: due.every(({ key }) => memory.told[key]) };
}
