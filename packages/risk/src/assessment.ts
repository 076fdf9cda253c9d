import { MAX_NESTING } from "@compa/local/limits";
import type { Facts } from "./facts.ts";
import { Places } from "./files/places.ts";
import type { Level, Range, Rating, Reason, RunCommand, Starter, Touch, Trace } from "./rating.ts";
import { LEVELS, rank } from "./rating.ts";

const MAX_REASONS_PER_LEVEL = 100;
const MAX_REASON_LENGTH = 300;
const BASE_WORK = 600_000;
const WORK_PER_CHARACTER = 25;

/** A limit was passed. */
export class Refusal extends Error {}

/** Whose doing the things are that are found. With no `command`, they are the shell's. */
interface Scope {
  command?: number;
  starter?: Starter;
  inShell?: boolean;
  inProjectScript?: boolean;
}

/** All that is learned while one action is rated. */
export class Assessment {
  readonly facts: Facts;
  readonly places: Places;
  readonly commands: RunCommand[] = [];
  complete = true;
  /** What earlier parts did. Data can travel by pipe, variable or file, so it is taken to reach every later part. */
  readonly seen = new Set<"secret" | "environment" | "download" | "unpacked download" | "decoding" | "hooks off">();
  /** Files that earlier parts wrote, by real path. */
  readonly written = new Map<string, { downloaded?: boolean; text?: string }>();
  readonly #reasons: Record<Level, Map<string, Reason>> = {
    low: new Map(),
    medium: new Map(),
    high: new Map(),
    critical: new Map(),
  };
  readonly #allowance: number;
  /** How many were given, repeats included. */
  reasonCount = 0;
  #spent = 0;
  #depth = 0;
  #scope: Scope = {};
  readonly #trace: Trace = { touches: [] };

  constructor(workspace: string, facts: Facts, size: number) {
    this.facts = facts;
    this.places = new Places(workspace, facts);
    this.#allowance = BASE_WORK + size * WORK_PER_CHARACTER;
  }

  add(reason: Reason): void {
    const command = this.#command;
    if (command && rank(reason.level) > rank(command.level)) command.level = reason.level;
    if (!command && reason.level !== "low") this.markOdd(reason.text);
    this.addForLevel(reason);
  }

  /** A reason that rules need not mind. */
  addForLevel(reason: Reason): void {
    this.reasonCount++;
    const kept = this.#reasons[reason.level];
    if (kept.size >= MAX_REASONS_PER_LEVEL) return;
    const text = reason.text.length > MAX_REASON_LENGTH ? `${reason.text.slice(0, MAX_REASON_LENGTH)}…` : reason.text;
    kept.set(`${reason.range?.start} ${text}`, { ...reason, text });
  }

  /** What a project's script does inside is part of running it. */
  markOdd(text: string): void {
    const { inShell, inProjectScript } = this.#scope;
    if (inShell && !inProjectScript) this.#trace.oddity ??= text.slice(0, MAX_REASON_LENGTH);
  }

  touch(touch: Touch): void {
    this.#trace.touches.push({ ...touch, command: this.#scope.command ?? this.#scope.starter?.index });
  }

  markFileUse(): void {
    if (this.#command) this.#command.usesFiles = true;
  }

  get #command(): RunCommand | undefined {
    return this.#scope.command === undefined ? undefined : this.commands[this.#scope.command];
  }

  #within<T>(scope: Scope, work: () => T): T {
    const outer = this.#scope;
    this.#scope = { ...outer, ...scope };
    const result = work();
    this.#scope = outer;
    return result;
  }

  /** Lists a command, and takes what `work` finds for its doing. */
  running<T>(command: RunCommand, work: () => T): T {
    const index = this.commands.push({ ...command, starter: this.#scope.starter }) - 1;
    return this.#within({ command: index, starter: { index, from: "words" } }, work);
  }

  /** For shell code. If a command is running, that is what starts it. */
  scripted<T>(from: Starter["from"], work: () => T): T {
    const { command, starter, inProjectScript } = this.#scope;
    const inner = command === undefined ? starter : { index: command, from };
    return this.#within(
      { command: undefined, starter: inner, inShell: true, inProjectScript: inProjectScript || from === "project" },
      work,
    );
  }

  /** Functions, loops and variables can multiply a short text, so all work is paid for. A unit is about a character. */
  spend(work: number): void {
    this.#spent += work;
    if (this.#spent > this.#allowance)
      throw new Refusal("Expands to too much to check. Split it into smaller commands");
  }

  /** Whether there is room for work that only makes the answer more exact. */
  get canAffordDetail(): boolean {
    return this.#spent < BASE_WORK / 2;
  }

  nested<T>(work: () => T): T {
    if (++this.#depth > MAX_NESTING) throw new Refusal(`Nests more than ${MAX_NESTING} levels deep. Flatten it`);
    const result = work();
    this.#depth--;
    return result;
  }

  finish(range?: Range): Rating {
    const reasons = LEVELS.toReversed().flatMap((level) => [...this.#reasons[level].values()]);
    if (reasons.length === 0) reasons.push({ level: "low", text: "Only reads, inside the workspace", range });
    const { commands, complete } = this;
    return { level: reasons[0]?.level ?? "critical", reasons, commands, complete, trace: this.#trace };
  }
}
