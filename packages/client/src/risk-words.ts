import { Level, type Request } from "@compa/proto/request";

/** "low", "medium", "high" or "critical". */
export function levelWord(level: Level): string {
  return (Level[level] ?? "unknown").toLowerCase();
}

/** The reasons for a request's risk, the worst first, with file counts once those have come. */
export function reasonTexts({ risk, details }: Request): string[] {
  return risk?.reasons.map(({ text }, index) => details?.reasons[index] ?? text) ?? [];
}
