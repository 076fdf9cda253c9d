import { deepEqual } from "node:assert/strict";

const PROBLEMS_SHOWN = 10;

/** An asker may not be told who answered, or with what note. */
export interface Answer {
  option: string;
  note?: string;
  by?: string;
}

/** A line of `compa log --json`. */
export interface Decision extends Answer {
  command: string;
}

/** All that was seen of one request, from outside the bridge. */
export interface Account {
  /** No two requests have the same. */
  command: string;
  /** The bridge told the asker that it had stored the request. */
  accepted: boolean;
  /** A fault may keep it from being stored. */
  mayBeRefused: boolean;
  /** Its time ran out, so it may end with no answer. */
  overdue: boolean;
  /** The ids of its cards. */
  cards: Set<string>;
  taps: Answer[];
  /** The taps that were told that they had won. */
  wins: Answer[];
  /** What taps that lost were told had won. */
  told: Answer[];
  /** What the asker got. */
  received?: Answer;
}

const agree = (a: Answer, b: Answer): boolean =>
  (["option", "note", "by"] as const).every((key) => a[key] === undefined || b[key] === undefined || a[key] === b[key]);

function judge(account: Account, decisions: Decision[]): string | undefined {
  const { accepted, mayBeRefused, overdue, cards, taps, wins, told, received } = account;
  const stored = decisions.filter(({ option }) => option);
  const claims = [...stored, ...wins, ...told, ...(received ? [received] : [])];
  if (cards.size > 1) return "Doubled: one request made two cards";
  if (decisions.length > 1 || wins.length > 1) return "Doubled: one request settled twice";
  if (!claims.every((claim) => taps.some((tap) => agree(tap, claim)))) return "Invented: nobody gave this answer";
  if (!claims.every((claim) => claims.every((other) => agree(claim, other)))) return "Doubled: the answers differ";
  if (claims.length > 0 && stored.length === 0) return "Lost: the answer is not in the audit";
  if (overdue && claims.length > 0) return "Invented: an answer counted after its time";
  if (accepted && !overdue && !received) return "Lost: the asker got no answer";
  if (!accepted && !mayBeRefused) return "Lost: a sound bridge did not take the request";
  return undefined;
}

/** Holds what askers and devices saw against each other, and against the audit. */
export class Ledger {
  /** How many askers have had an answer. */
  answers = 0;
  /** While this is set, the bridge must take every request. */
  isSound = false;
  readonly #accounts = new Map<string, Account>();
  readonly #waiting = new Set<Account>();
  #asked = 0;
  #turnedAway = 0;

  get summary(): string {
    const rest = `${this.#turnedAway} found no bridge that could store them`;
    return `${this.#asked} requests, ${this.answers} answered, ${rest}. None lost, doubled or invented.`;
  }

  get waiting(): Account[] {
    return [...this.#waiting];
  }

  open(verb = "echo"): Account {
    const command = `${verb} soak-${++this.#asked}`;
    const account = {
      command,
      accepted: false,
      mayBeRefused: !this.isSound,
      overdue: false,
      cards: new Set<string>(),
      taps: [],
      wins: [],
      told: [],
    };
    this.#accounts.set(command, account);
    this.#waiting.add(account);
    return account;
  }

  find(command: string): Account | undefined {
    return this.#accounts.get(command);
  }

  close(account: Account, received: Answer | undefined): void {
    account.received = received;
    this.#waiting.delete(account);
    if (received) this.answers++;
    else if (!account.accepted) this.#turnedAway++;
  }

  /** The bridge is about to die. Returns the requests that it has stored, and whose askers wait. */
  strike(): Account[] {
    this.isSound = false;
    for (const account of this.#waiting) account.mayBeRefused = true;
    return this.waiting.filter(({ accepted }) => accepted);
  }

  /** The accounts whose askers have ended. Take them before reading the audit, which must then have their answers. */
  closed(): Account[] {
    return [...this.#accounts.values()].filter((account) => !this.#waiting.has(account));
  }

  check(accounts: Account[], audit: Decision[]): void {
    const decisions = new Map<string, Decision[]>();
    for (const one of audit) decisions.set(one.command, [...(decisions.get(one.command) ?? []), one]);
    const problems = accounts.flatMap((account) => {
      const own = decisions.get(account.command) ?? [];
      const problem = judge(account, own);
      return problem ? `${problem}: ${JSON.stringify({ ...account, cards: [...account.cards], own })}` : [];
    });
    for (const command of decisions.keys()) if (!this.find(command)) problems.push(`Invented: nobody asked ${command}`);
    deepEqual(problems, [], problems.slice(0, PROBLEMS_SHOWN).join("\n"));
  }

  /** For when the person has been told that the decisions so far were set aside. */
  forget(): void {
    this.#accounts.clear();
  }
}
