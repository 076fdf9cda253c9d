// Holds all that anybody was told against what was given and what is stored.
import { State } from "@compa/proto/request";
import { RequestStore } from "../../src/inbox/request-store.ts";
import { decodeBody } from "../../src/journal/journal.ts";

export const INVARIANTS = {
  answered: "Nothing is allowed without an answer",
  once: "A request settles once",
  survives: "An acknowledged answer survives",
  same: "Every device ends with the same view",
};

const outcomeOf = ({ state, answer, settledAt }) => `${State[state]} ${answer?.key ?? ""} at ${settledAt}`;
const ids = (requests) => requests.map(({ id }) => id).join();

export class Ledger {
  /** The first invariant that was broken, and how. */
  breach = undefined;
  /** How often each kind of outcome came about, to show that a run did something. */
  tally = { device: 0, rule: 0, withdrawn: 0, expired: 0, late: 0 };
  /** The owner's rules in force, as "allow COMMAND" or "deny COMMAND". */
  rules = new Set();
  #store;
  #entries;
  #read = 0;
  #requestOf = new Map();
  #askerOf = new Map();
  #given = new Map();
  #madeLasting = new Set();
  #outcomes = new Map();
  #told = [];

  constructor(disk) {
    this.#store = new RequestStore(disk);
    this.#entries = disk.prepare("SELECT sequence, body FROM entries WHERE sequence > ?");
  }

  accepted(key, id) {
    this.#hold("answered", (this.#askerOf.get(id) ?? key) === key, `${key} would get the answer of another, ${id}`);
    this.#hold("once", (this.#requestOf.get(key) ?? id) === id, `${key} opened a second request`);
    this.#askerOf.set(id, key);
    this.#requestOf.set(key, id);
  }

  gave(given, card) {
    this.#given.set(given.key, given);
    if (given.optionId === "allow-always") this.#madeLasting.add(`${card.workspace} ${card.action.kind.value.command}`);
  }

  toldAgent(key, status) {
    const id = this.#requestOf.get(key);
    const stored = this.#store.get(id)?.status.answer?.optionId;
    const agrees = !stored || status.answer?.optionId === (stored === "deny" ? "deny" : "allow");
    this.#hold("answered", agrees, `${key} was told ${status.answer?.optionId}, but the answer was ${stored}`);
    this.#told.push([id, status]);
  }

  acknowledged({ requestId, key }, { accepted, status }) {
    this.#hold(
      "once",
      accepted === (status.answer?.key === key),
      `${key} was told ${accepted ? "won" : "lost"} of ${outcomeOf(status)}`,
    );
    this.#told.push([requestId, status]);
    if (!accepted) this.tally.late++;
  }

  published({ case: kind, value }) {
    if (kind === "changed") this.#told.push([value.requestId, value.status]);
    if (kind === "opened") this.#hold("survives", this.#store.get(value.id), `${value.id} was shown but not stored`);
  }

  /** Reads what was committed since the last look. Only that survives a crash. */
  look() {
    for (const { sequence, body } of this.#entries.all(this.#read)) {
      this.#read = sequence;
      const { case: kind, value } = decodeBody(body);
      if (kind === "changed") this.#settled(value.requestId, value.status);
    }
    for (const [id, status] of this.#told.splice(0)) {
      const [told, stored] = [outcomeOf(status), this.#outcomes.get(id)];
      this.#hold("survives", told === stored, `${id} was told as ${told}, but a crash now would leave ${stored}`);
    }
  }

  /** Once the faults have ended and all has come to rest. */
  close({ inbox, presence }, devices, askings) {
    for (const { caller, view } of devices) {
      const pending = inbox.pending().filter(({ workspace }) => caller.workspaces?.includes(workspace) ?? true);
      this.#hold(
        "same",
        ids(view.pending) === ids(pending),
        `${caller.id} has ${ids(view.pending)}, not ${ids(pending)}`,
      );
      this.#hold("same", view.paused === presence.paused, `${caller.id} is wrong about Pause`);
      for (const { id, status } of view.settled) {
        this.#hold("same", outcomeOf(status) === this.#outcomes.get(id), `${caller.id} is wrong about ${id}`);
      }
    }
    for (const { key, done } of askings) {
      this.#hold("survives", done || inbox.isPending(this.#requestOf.get(key)), `${key} waits for nothing`);
    }
  }

  #settled(id, status) {
    const before = this.#outcomes.get(id);
    this.#outcomes.set(id, outcomeOf(status));
    if (before)
      return this.#hold("once", before === outcomeOf(status), `${id} was ${before}, then ${outcomeOf(status)}`);
    const { answer, state, settledAt } = status;
    if (!answer) return this.tally[state === State.EXPIRED ? "expired" : "withdrawn"]++;
    const request = this.#store.get(id);
    this.tally[answer.by.ruleId ? "rule" : "device"]++;
    const isFounded = answer.by.ruleId ? this.#isRuled(request, answer) : this.#wasGiven(request, answer);
    this.#hold("answered", isFounded, `${id} has the answer ${answer.optionId}, which nobody gave to it`);
    this.#hold("answered", settledAt < request.expiresAt, `${id} was answered after it had expired`);
  }

  #wasGiven({ id, digest }, { key, optionId }) {
    const given = this.#given.get(key);
    return given?.requestId === id && given.digest === digest && given.optionId === optionId;
  }

  #isRuled({ workspace, action }, { optionId }) {
    const { command } = action.kind.value;
    if (this.rules.has(`deny ${command}`)) return optionId === "deny";
    return (
      optionId === "allow" && (this.rules.has(`allow ${command}`) || this.#madeLasting.has(`${workspace} ${command}`))
    );
  }

  #hold(invariant, holds, how) {
    if (!holds) this.breach ??= { invariant: INVARIANTS[invariant], how };
  }
}
