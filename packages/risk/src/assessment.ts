import { MAX_NESTING } from "@compa/local/limits";
import type { Facts } from "./facts.ts";
import { Places } from "./files/places.ts";
import { LEVELS, type Level, type Range, type Rating, type Reason, type RunCommand } from "./rating.ts";

const MAX_REASONS_PER_LEVEL = 100;
const MAX_REASON_LENGTH = 300;
const BASE_WORK = 600_000;
const WORK_PER_CHARACTER = 25;

/** A limit was passed. */
export class Refusal extends Error {}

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

  constructor(workspace: string, facts: Facts, size: number) {
    this.facts = facts;
    this.places = new Places(workspace, facts);
    this.#allowance = BASE_WORK + size * WORK_PER_CHARACTER;
  }

  add(reason: Reason): void {
    this.reasonCount++;
    const kept = this.#reasons[reason.level];
    if (kept.size >= MAX_REASONS_PER_LEVEL) return;
    const text = reason.text.length > MAX_REASON_LENGTH ? `${reason.text.slice(0, MAX_REASON_LENGTH)}…` : reason.text;
    kept.set(`${reason.range?.start} ${text}`, { ...reason, text });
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
    return { level: reasons[0]?.level ?? "critical", reasons, commands: this.commands, complete: this.complete };
  }
}
