import type { AgentNews } from "../agent-news.ts";
import { type Code, excerptOf } from "./excerpt.ts";
import { type Dice, type Verdict, verdictOn } from "./gatekeeper.ts";
import type { Grant } from "./grant.ts";
import { isRepeat, NO_MEMORY, remember } from "./memory.ts";
import { askModel, type Reply, type Trouble } from "./model.ts";
import { type Mood, NO_TURNS, nextMood } from "./mood.ts";
import { personaIn, reactionTo } from "./persona.ts";
import { type Privacy, privacyOf } from "./private-files.ts";
import { isCapped, spend, type Usage, usageToday } from "./usage.ts";
import type { Notice, Speech, ViewState } from "./view-state.ts";

const FIRST_WAIT_MS = 60_000;
const LONGEST_WAIT_MS = 15 * 60_000;

const ASIDES: Record<Exclude<Verdict, "pass"> | Privacy, string> = {
  typing: "",
  small: "Nothing sent: a small change.",
  cooldown: "Nothing sent: too soon after the last.",
  chance: "Nothing sent: sat this one out.",
  secret: "Nothing sent: a secret file.",
  ignored: "Nothing sent: an ignored file.",
  settings: "Nothing sent: a settings file.",
  outside: "Nothing sent: outside the workspace.",
  unknown: "Nothing sent: this file may be private.",
};

export interface Surroundings {
  now(): number;
  dice: Dice;
  /** Shared by all windows. */
  usage: { get(): Usage | undefined; set(usage: Usage): void };
  isVisible(): boolean;
  show(state: ViewState): void;
}

/** With a grant the buddy is on; without, the notice says what is missing. */
export type Setup = { model: string; dailyCap: number } & ({ grant: Grant } | { notice: Notice });

/** A file, at a pause in typing. */
export interface Pause extends Code {
  path: string;
  folder: string | undefined;
  before: string;
  typedAt: number;
  markSent(): void;
  isStillBroken(): boolean;
}

async function privacyAt({ language, path, folder }: Pause): Promise<Privacy | undefined> {
  if (language === "dotenv") return "secret";
  return folder === undefined ? "outside" : privacyOf(path, folder);
}

/** Takes a pause in typing through every gate to the model, and keeps what the view shows. It knows no editor. */
export class Buddy {
  readonly #around: Surroundings;
  readonly #reactions = { waiting: 0, done: 0, risky: 0 };
  #setup: Setup | undefined;
  #memory = NO_MEMORY;
  #turns = NO_TURNS;
  #lastRequestAt: number | undefined;
  #request: AbortController | undefined;
  #setback: { trouble: Trouble; until: number; count: number } | undefined;
  #speech: Speech | undefined;
  #aside = "";

  constructor(around: Surroundings) {
    this.#around = around;
  }

  /** Ends a request under way. Without a setup, nothing is sent until the next one. */
  configure(setup: Setup | undefined): void {
    this.#setup = setup;
    this.#request?.abort();
    // What one endpoint said about the code is not for the next.
    this.#memory = { ...this.#memory, messages: [] };
    this.#aside = "";
    this.forgive();
  }

  forgive(): void {
    this.#setback = undefined;
    this.show();
  }

  hear(news: AgentNews): void {
    if (!this.#setup || !("grant" in this.#setup) || !this.#around.isVisible()) return;
    const { mood, text } = reactionTo(news, this.#reactions[news.kind]++);
    this.#say(mood, text);
    this.show();
  }

  async consider(pause: Pause): Promise<void> {
    if (!this.#readySetup()) return this.show();
    const privacy = await privacyAt(pause);
    // The key may have been cleared, or the view closed, while the disk was read.
    const setup = this.#readySetup();
    if (!setup) return;
    const change = { before: pause.before, after: pause.text, typedAt: pause.typedAt };
    const verdict = privacy ?? verdictOn(change, this.#lastRequestAt, this.#around.now(), this.#around.dice);
    this.#aside = verdict === "pass" ? "" : ASIDES[verdict];
    if (verdict === "pass") await this.#ask(setup.grant, setup.model, pause);
    this.show();
  }

  show(): void {
    if (!this.#setup) return;
    const { dailyCap } = this.#setup;
    const { requests, tokens } = usageToday(this.#around.usage.get(), this.#around.now());
    const isOn = "grant" in this.#setup;
    this.#around.show({
      isOn,
      isThinking: this.#request !== undefined,
      speech: isOn ? this.#speech : undefined,
      notice: this.#notice(this.#setup),
      aside: this.#aside,
      requests,
      tokens,
      dailyCap,
    });
  }

  #notice(setup: Setup): Notice | undefined {
    if ("notice" in setup) return setup.notice;
    if (this.#setback) return { text: this.#setback.trouble.text, remedy: this.#setback.trouble.remedy };
    if (!isCapped(this.#around.usage.get(), this.#around.now(), setup.dailyCap)) return undefined;
    return { text: "That is today's cap. Buddy is back tomorrow, or when you raise it.", remedy: "settings" };
  }

  #readySetup(): { grant: Grant; model: string } | undefined {
    const setup = this.#setup;
    const now = this.#around.now();
    if (!setup || !("grant" in setup) || this.#request || !this.#around.isVisible()) return undefined;
    if (this.#setback && now < this.#setback.until) return undefined;
    return isCapped(this.#around.usage.get(), now, setup.dailyCap) ? undefined : setup;
  }

  async #ask(grant: Grant, model: string, pause: Pause): Promise<void> {
    const { now, dice, usage } = this.#around;
    const { mood, turns } = nextMood(this.#turns, pause.errors.length > 0, dice);
    const excerpt = excerptOf({ ...pause, errors: mood === "roasting" ? pause.errors : [] });
    const request = new AbortController();
    this.#turns = turns;
    this.#request = request;
    this.#lastRequestAt = now();
    this.#speech &&= { ...this.#speech, isOld: true };
    pause.markSent();
    usage.set(spend(usage.get(), now(), { requests: 1 }));
    this.show();
    const messages = [personaIn(mood), ...this.#memory.messages, { role: "user" as const, content: excerpt }];
    const reply = await askModel(grant, model, messages, request.signal);
    this.#request = undefined;
    usage.set(spend(usage.get(), now(), { tokens: reply.tokens }));
    if (!request.signal.aborted) this.#receive(reply, mood, pause);
  }

  #receive(reply: Reply, mood: Mood, pause: Pause): void {
    if ("trouble" in reply) {
      const count = this.#setback?.count ?? 0;
      const waitMs = Math.max(reply.trouble.waitMs, Math.min(FIRST_WAIT_MS * 2 ** count, LONGEST_WAIT_MS));
      this.#setback = { trouble: reply.trouble, until: this.#around.now() + waitMs, count: count + 1 };
      return;
    }
    this.#setback = undefined;
    if (mood === "roasting" && !pause.isStillBroken()) {
      this.#aside = "You fixed it before the roast landed.";
      return;
    }
    if (isRepeat(this.#memory, reply.comment)) this.#aside = "Nothing new to say.";
    else this.#say(mood, reply.comment);
    this.#memory = remember(this.#memory, reply.comment);
  }

  #say(mood: Mood, text: string): void {
    this.#speech = { id: (this.#speech?.id ?? 0) + 1, mood, text, isOld: false };
  }
}
