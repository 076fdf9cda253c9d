import { uptime } from "node:os";
import type { Request } from "@compa/proto/request";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Log } from "../log.ts";
import { type Caller, reaches } from "../server/access.ts";
import { letGo, recover } from "./driven-session.ts";
import { hasEnded, type SessionRecord } from "./record.ts";
import { Session, type SessionParts } from "./session.ts";

const LISTED = 200;
const REVIEW_MS = 1000;
const MAX_ID_LENGTH = 256;

/** The sessions that are listed: the most recent ones, and any that is still in use. */
export class Sessions {
  readonly #parts: SessionParts;
  readonly #log: Log;
  readonly #listed = new Map<string, Session>();
  /** A driven session has an id of ours, since the agent names it only later. By "AGENT:NATIVE-ID". */
  readonly #aliases = new Map<string, string>();
  readonly #timer = setInterval(() => this.#review(), REVIEW_MS).unref();

  constructor(parts: SessionParts, log: Log) {
    this.#parts = parts;
    this.#log = log;
    const bootedAt = Date.now() - uptime() * 1000;
    for (const record of parts.log.recentRecords(LISTED)) {
      // After a reboot its process id is someone else's.
      this.#list(record.updatedAt < bootedAt && !record.driven ? { ...record, phase: "gone", pid: undefined } : record);
    }
    const requests = new Map(parts.inbox.pending().map((request) => [request.id, request]));
    for (const { session, item } of parts.log.items.open()) {
      // A crash may have come between a request's last change and the batch that would have shown it.
      const request = item.kind.case === "request" && parts.inbox.find(item.kind.value.request?.id ?? "");
      if (request) requests.set(request.id, request);
      else this.#find(session)?.followUps.restore(item);
    }
    const follow = (request: Request): void => this.#find(request.session)?.requestChanged(request);
    for (const request of requests.values()) follow(request);
    parts.inbox.subscribe(follow);
    for (const session of this.all()) this.#recover(session);
    parts.presence.onChange = () => {
      for (const session of this.#listed.values()) session.awayChanged();
    };
  }

  get away(): boolean {
    return this.#parts.presence.away;
  }

  all(): Session[] {
    return [...this.#listed.values()];
  }

  /** To a `caller`, a session outside its workspaces does not exist. */
  get(id: string, caller?: Caller): Session {
    const session = this.#find(id);
    if (session && (!caller || reaches(caller, session.workspace))) return session;
    throw new ConnectError('There is no such session. List them with "compa sessions".', Code.NotFound);
  }

  /** The session that an agent calls `nativeId`, made if it is new. */
  open(agent: { name: string; label: string }, nativeId: string, workspace: string): Session {
    if (!/^\P{Cc}+$/u.test(nativeId) || nativeId.length > MAX_ID_LENGTH) {
      throw new ConnectError("The agent's session has no usable id. Answer at the computer.", Code.InvalidArgument);
    }
    const qualified = `${agent.name}:${nativeId}`;
    const alias = this.#find(this.#aliases.get(qualified) ?? "");
    if (alias) return alias;
    const namesake = this.#find(nativeId);
    if (namesake?.record.agent === agent.name) return namesake;
    const known = this.#find(qualified) ?? this.#findByNativeId(agent.name, nativeId);
    if (known) return known;
    const id = namesake ? qualified : nativeId;
    const times = { updatedAt: this.#parts.now(), beganAt: 0, endedAt: 0 };
    const names = { id, nativeId, agent: agent.name, agentLabel: agent.label, workspace };
    const session = this.#list({ ...names, ...times, phase: "done", activity: "" });
    this.#parts.log.putRecord(session.record);
    return session;
  }

  /** As `open`, for an adapter that has had word from the agent. */
  attach(agent: { name: string; label: string }, nativeId: string, workspace: string): Session {
    const session = this.open(agent, nativeId, workspace);
    // The hooks of what the bridge runs only pass the gate, so this is a second process, and the person is at that one.
    if (session.record.driven) {
      letGo(session, "It was opened at the computer, and goes on there.");
      this.#parts.drive(session.record.id);
    }
    session.heard();
    return session;
  }

  /** Takes the sessions that have been gone since before a time off the list. */
  unlistGone(before: number): void {
    for (const { record } of this.all()) {
      if (hasEnded(record) && record.updatedAt < before) this.#listed.delete(record.id);
    }
    this.#parts.log.changes.announce();
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  #find(id: string): Session | undefined {
    const listed = this.#listed.get(id);
    if (listed || id === "") return listed;
    const record = this.#parts.log.record(id);
    return record && this.#recover(this.#list(record));
  }

  #findByNativeId(agent: string, nativeId: string): Session | undefined {
    const listed = this.all().find(({ record }) => record.agent === agent && record.nativeId === nativeId);
    const session = listed ?? this.#find(this.#parts.log.idOfDriven(agent, nativeId) ?? "");
    if (session) this.#aliases.set(`${agent}:${nativeId}`, session.record.id);
    return session;
  }

  #recover(session: Session): Session {
    // Later, since the parts that drive are made from this one.
    if (recover(session)) setImmediate(() => this.#parts.drive(session.record.id));
    return session;
  }

  #list(record: SessionRecord): Session {
    const session = new Session(record, this.#parts);
    this.#listed.set(record.id, session);
    return session;
  }

  #review(): void {
    try {
      for (const session of this.#listed.values()) {
        const { phase, driven } = session.record;
        if (!driven && (phase !== "gone" || session.followUps.waiting)) session.review();
      }
    } catch (error) {
      this.#log.error("Could not update a session", error);
    }
    if (this.#listed.size <= LISTED) return;
    const oldest = this.all().sort((a, b) => b.record.updatedAt - a.record.updatedAt);
    for (const { record, busy, liveness } of oldest.slice(LISTED)) {
      if (record.phase === "gone" || !(busy || liveness.reachable)) this.#listed.delete(record.id);
    }
    this.#parts.log.changes.announce();
  }
}
