// What the words of a program that no table knows give away.
import type { Call } from "../call.ts";
import { RISKY_TASK } from "../tables/packages.ts";
import * as table from "../tables/unknown.ts";

const MAX_VERB_PLACE = 4;
const MAX_WORD = 60;

/** The first and last parts of a name such as `purge_queue`, `vm.destroy` or `deleteAll`. None for a file's. */
function endsOf(word: string): string[] {
  if (word.length > MAX_WORD || !/^[a-z][a-z:_-]*(\.(delete|destroy))?$/i.test(word) || table.NOT_AN_ORDER.test(word))
    return [];
  const parts = word.split(/[.:_-]|(?<=[a-z])(?=[A-Z])/).map((part) => part.toLowerCase());
  return [parts[0] ?? "", parts.at(-1) ?? ""];
}

/** The verb among its first words, unless an earlier one makes it the name of something to find, make or run. */
function orderIn(name: string, said: string[]): string | undefined {
  const isEmphatic =
    table.ADMINISTERS.test(name) || said.some((word) => table.INSISTS.test(word) || table.HOLDS_DATA.test(word));
  const isOrder = (word: string): boolean => table.DESTROYS.test(word) || (isEmphatic && table.REMOVES.test(word));
  for (const [index, word] of said.slice(0, MAX_VERB_PLACE).entries()) {
    const before = said[index - 1] ?? "";
    if (table.ASKS_OR_MAKES.test(word)) return undefined;
    if (table.TAKES_NAME.test(before)) continue;
    if (table.RISKY_VERB.test(word) || (index === 0 && word === "-delete")) return word;
    const mayBeName = before === "run" || (/^-[^=]+$/.test(before) && !table.INSISTS.test(before));
    if (!mayBeName && endsOf(word).some(isOrder)) return word;
  }
  return undefined;
}

export function alarmingWord({ name, args }: Call): string | undefined {
  const said = args.map(({ text }) => text);
  if (table.TALKERS.test(name) || said.some((word) => table.ONLY_SHOWS.test(word))) return undefined;
  const task = name.replace(/\.\w+$/, "");
  if (RISKY_TASK.test(task) || table.DESTROYER.test(task)) return task;
  const statement = said.find(
    (word, index) => table.TAKES_STATEMENT.test(said[index - 1] ?? "") && table.DESTROYING_STATEMENT.test(word),
  );
  return said.find((word) => table.RISKY_OPTION.test(word)) ?? statement?.trim().split(" ")[0] ?? orderIn(name, said);
}
