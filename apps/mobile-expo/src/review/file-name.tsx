import { type ChangedFile, ChangeKind } from "@compa/proto/review";
import { View } from "@tamagui/core";
import type { ReactNode } from "react";
import { Mono } from "../ui/text.tsx";
import { pathText } from "./comments.ts";

const KINDS: Partial<Record<ChangeKind, string>> = { [ChangeKind.ADDED]: "New", [ChangeKind.DELETED]: "Deleted" };

export function nameOf(path: string): { name: string; folder: string } {
  const end = path.lastIndexOf("/");
  return { name: pathText(path.slice(end + 1)), folder: pathText(path.slice(0, Math.max(end, 0))) };
}

/** What the counts of lines do not say. */
export function factsOf({ kind, oldPath, binary, picture, notes }: ChangedFile): string[] {
  const what = kind === ChangeKind.RENAMED ? `Renamed from ${pathText(oldPath)}` : KINDS[kind];
  return [what, picture ? "Picture" : binary ? "Binary" : undefined, ...notes].filter((fact) => fact !== undefined);
}

export function Counts({ added, removed }: { added: number; removed: number }): ReactNode {
  return (
    <Mono fontSize="$caption" flexShrink={0}>
      {added > 0 && <Mono fontSize="$caption" color="$low">{`+${added.toLocaleString("en")}`}</Mono>}
      {added > 0 && removed > 0 && " "}
      {removed > 0 && <Mono fontSize="$caption" color="$critical">{`−${removed.toLocaleString("en")}`}</Mono>}
    </Mono>
  );
}

const CHANGED = { letter: "M", colour: "$muted", behind: "$control" } as const;
const MARKS = {
  [ChangeKind.UNSPECIFIED]: CHANGED,
  [ChangeKind.MODIFIED]: CHANGED,
  [ChangeKind.ADDED]: { letter: "A", colour: "$low", behind: "$added" },
  [ChangeKind.DELETED]: { letter: "D", colour: "$critical", behind: "$removed" },
  [ChangeKind.RENAMED]: { letter: "R", colour: "$accentText", behind: "$accentSoft" },
} as const;

/** Git's letter for a kind of change. */
export function KindMark({ kind }: { kind: ChangeKind }): ReactNode {
  const { letter, colour, behind } = MARKS[kind] ?? CHANGED;
  return (
    <View aria-hidden width="$mark" alignItems="center" borderRadius="$sm" backgroundColor={behind}>
      <Mono fontSize="$caption" fontWeight="$strong" color={colour}>
        {letter}
      </Mono>
    </View>
  );
}
