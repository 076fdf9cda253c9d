// One life of a bridge: the real journal, inbox, rules and feed, on a database that outlives it.
import { askService } from "../../src/agents/ask-service.ts";
import { Audit } from "../../src/audit/audit.ts";
import { Checkpoints } from "../../src/checkpoints/checkpoints.ts";
import { Feed } from "../../src/inbox/feed.ts";
import { Holds } from "../../src/inbox/holds.ts";
import { Inbox } from "../../src/inbox/inbox.ts";
import { inboxService } from "../../src/inbox/inbox-service.ts";
import { Intake } from "../../src/inbox/intake.ts";
import { Presence } from "../../src/inbox/presence.ts";
import { RequestStore } from "../../src/inbox/request-store.ts";
import { Journal } from "../../src/journal/journal.ts";
import { Settings } from "../../src/journal/settings.ts";
import { Log } from "../../src/log.ts";
import { Policy } from "../../src/policy/policy.ts";
import { Rules } from "../../src/rules/rules.ts";

export class Process {
  alive = true;
  /** What happens at the next commit: "die before", "die after" or "fail". */
  trap = undefined;
  #disk;
  #onDeath;

  constructor(world, home, disk, onDeath) {
    this.#disk = disk;
    this.#onDeath = onDeath;
    const { now } = world;
    const database = this.#database();
    const log = new Log(home.log);
    const settings = new Settings(database);
    const journal = new Journal(database, settings, log);
    const store = new RequestStore(database);
    const inbox = new Inbox(journal, store, new Audit(database, settings, home.auditHead, log), now);
    const presence = new Presence(journal, settings);
    const { signal } = new AbortController();
    const checkpoints = new Checkpoints({ compaHome: home.dir, database, settings, log, now, signal });
    const rules = new Rules(home, now);
    const policy = new Policy({ compaHome: home.dir, rules, checkpoints, isPaused: () => presence.paused });
    const intake = new Intake({ inbox, log, policy: async () => policy, checkpoints: async () => checkpoints });
    const holds = new Holds({ inbox, log, now });
    const feed = new Feed(journal, inbox, presence);
    Object.assign(this, { inbox, presence, rules });
    this.ask = askService({ inbox, intake, holds, log, now }).ask;
    this.calls = inboxService({ inbox, intake, feed, store, presence, now });
  }

  /** As `kill -9`: what is not committed is gone, and nothing more is written or sent. */
  die() {
    if (!this.alive) return;
    this.alive = false;
    if (this.#disk.isTransaction) this.#disk.exec("ROLLBACK");
    this.#onDeath();
  }

  #whileAlive(work) {
    return (...values) => {
      if (!this.alive) throw new Error("The process is dead.");
      return work(...values);
    };
  }

  #commit() {
    const { trap } = this;
    this.trap = undefined;
    if (!trap || trap === "die after") this.#disk.exec("COMMIT");
    if (!trap) return;
    if (trap !== "fail") this.die();
    throw new Error("database or disk is full");
  }

  #database() {
    const [disk, process] = [this.#disk, this];
    return {
      get isTransaction() {
        return process.alive && disk.isTransaction;
      },
      exec: this.#whileAlive((sql) => (sql === "COMMIT" ? this.#commit() : disk.exec(sql))),
      prepare: this.#whileAlive((sql) => {
        const statement = disk.prepare(sql);
        const guarded = (name) => [name, this.#whileAlive((...values) => statement[name](...values))];
        return Object.fromEntries(["run", "get", "all"].map(guarded));
      }),
    };
  }
}
