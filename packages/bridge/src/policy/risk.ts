import { create } from "@bufbuild/protobuf";
import { type Action, Level, type Risk, RiskSchema } from "@compa/proto/request";
import type { Action as Rated, Rating } from "@compa/risk";

// Between the wire's actions and risks, and those of the risk engine.

const LEVELS = { low: Level.LOW, medium: Level.MEDIUM, high: Level.HIGH, critical: Level.CRITICAL };
const MAX_REASONS = 50;

/** What to rate: one for each path of an edit, and none for a question or a plan. */
export function ratedParts({ kind }: Action): Rated[] {
  switch (kind.case) {
    case "shell": {
      const { command, cwd, windows } = kind.value;
      return [{ kind: "shell", command, cwd: cwd || undefined, shell: windows ? "windows" : "posix" }];
    }
    case "edit": {
      const { path, otherPaths, hunks } = kind.value;
      const added = hunks
        .flatMap(({ lines }) => lines.flatMap((line) => (line[0] === "+" ? line.slice(1) : [])))
        .join("\n");
      return [...new Set([path, ...otherPaths])].map((one) => ({ kind: "edit", path: one, added }));
    }
    case "read":
      return [{ kind: "read", path: kind.value.path }];
    case "fetch":
      return [{ kind: "fetch", url: kind.value.url }];
    case "tool":
      return [{ kind: "tool", name: kind.value.name, server: kind.value.server || undefined, input: kind.value.input }];
    default:
      return [];
  }
}

/** A note says that the action does more than was rated, or that some of it could not be seen. */
export function hasNotes({ kind }: Action): boolean {
  return (kind.case === "shell" || kind.case === "edit") && kind.value.notes.length > 0;
}

/** One rating for all the parts of an action. The worst wins. */
export function combine(ratings: readonly Rating[], noted: boolean): Rating {
  const all = ratings.flatMap(({ reasons }) => reasons);
  if (noted && all.every(({ level }) => level === "low")) {
    all.push({ level: "medium", text: "Comes with a note, which the rating does not cover" });
  }
  const reasons = all.sort((a, b) => LEVELS[b.level] - LEVELS[a.level]);
  return {
    level: reasons[0]?.level ?? "critical",
    reasons,
    commands: ratings.flatMap(({ commands }) => commands),
    complete: ratings.every(({ complete }) => complete),
    trace: ratings.length === 1 ? ratings[0]?.trace : { touches: ratings.flatMap(({ trace }) => trace?.touches ?? []) },
  };
}

export function toRisk({ level, reasons }: Rating): Risk {
  return create(RiskSchema, {
    level: LEVELS[level],
    reasons: reasons.slice(0, MAX_REASONS).map(({ level, text, range }) => ({ level: LEVELS[level], text, ...range })),
  });
}
