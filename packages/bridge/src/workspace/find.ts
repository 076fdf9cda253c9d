import { eachPath, ripgrep } from "@compa/local/files/ripgrep";
import { checkQuery, type Scene } from "./search.ts";

const MAX_FOUND = 50;
const MAX_HELD = 2000;
/** More than any path is long, so that length only settles ties. */
const TIER = 10_000;

function hasInOrder(text: string, letters: string): boolean {
  let from = 0;
  for (const letter of letters) {
    from = text.indexOf(letter, from) + 1;
    if (from === 0) return false;
  }
  return true;
}

/** Lower is better. Both are in lower case. */
function distance(path: string, word: string): number {
  if (!hasInOrder(path, word)) return Infinity;
  const name = path.slice(path.lastIndexOf("/") + 1);
  if (name.startsWith(word)) return name === word ? 0 : 1;
  if (name.includes(word)) return 2;
  if (path.includes(word)) return 3;
  return hasInOrder(name, word) ? 4 : 5;
}

/** The paths that best fit what a person has typed of one. */
export async function findFiles(query: string, { shows, ...scene }: Scene): Promise<string[]> {
  checkQuery(query);
  const words = query.normalize().toLowerCase().split(" ").filter(Boolean);
  const tierOf = (path: string): number => {
    const plain = path.normalize().toLowerCase();
    return words.length > 0 ? words.reduce((sum, word) => sum + distance(plain, word), 0) : path.split("/").length;
  };
  let found: { path: string; rank: number }[] = [];
  const best = (): typeof found =>
    found.sort((a, b) => a.rank - b.rank || (a.path < b.path ? -1 : 1)).slice(0, MAX_FOUND);
  let worstKept = Number.MAX_VALUE;
  const take = eachPath((path) => {
    const rank = tierOf(path) * TIER + path.length;
    if (rank > worstKept || !shows(path) || found.push({ path, rank }) < MAX_HELD) return;
    found = best();
    worstKept = found.at(-1)?.rank ?? worstKept;
  });
  await ripgrep({ ...scene, options: ["--files"], take });
  return best().map(({ path }) => path);
}
