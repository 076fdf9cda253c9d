// What the groups of commands share, and how option values are read.
import { type Command, InvalidArgumentError } from "commander";

export const JSON_FLAG = ["--json", "print JSON"] as const;
const MAX_TIMEOUT_SECONDS = 86_400;
const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** Starts a group of the help, and returns how a command is added to it. */
export function group(program: Command, heading: string): (usage: string, description: string) => Command {
  program.commandsGroup(heading);
  return (usage, description) => program.command(usage).description(description);
}

export function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Give a number up to 65535.");
  return Number(text);
}

export function parseSeconds(text: string): number {
  const seconds = Number(text);
  if (seconds > 0 && seconds <= MAX_TIMEOUT_SECONDS) return seconds;
  throw new InvalidArgumentError(`Give a number of seconds above 0 and up to ${MAX_TIMEOUT_SECONDS}.`);
}

export function parseCount(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text)) throw new InvalidArgumentError("Give a whole number above 0.");
  return Number(text);
}

export function parseDuration(text: string): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)([smhd])$/.exec(text) ?? [];
  const ms = Math.round(Number(amount) * (UNIT_MS[unit] ?? 0));
  if (ms > 0) return ms;
  throw new InvalidArgumentError("Give a time such as 30m, 2h or 7d.");
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
