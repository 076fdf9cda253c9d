import { git, gitRecords } from "@compa/local/git/git";
import type { Name } from "@compa/local/git/name";
import { asManyAsFit } from "./batches.ts";
import { isUnder, parentsOf } from "./names.ts";
import { type Snapshot, usualFor } from "./snapshot.ts";
import type { Store } from "./store.ts";

/** Windows takes 32,767 characters in all. */
const MAX_PATHSPECS_LENGTH = 16_000;

/** What is at a name. An empty folder's name ends with "/", and its `blob` is empty. */
export interface Version {
  kind: "file" | "link" | "folder";
  blob: string;
  mode: number;
}

export function isSame(a: Version | undefined, b: Version | undefined): boolean {
  return a?.kind === b?.kind && a?.blob === b?.blob && a?.mode === b?.mode;
}

function differing<T>(a: Map<Name, T>, b: Map<Name, T>): Name[] {
  return [...a.keys(), ...b.keys()].filter((name) => a.get(name) !== b.get(name));
}

export async function changedNames(store: Store, from: Snapshot, to: Snapshot): Promise<Name[]> {
  const args = ["diff-tree", "-r", "-z", "--name-only", from.tree, to.tree];
  const inTrees = from.tree === to.tree ? [] : await store.withObjects((call) => gitRecords(args, call));
  const folders = ({ emptyFolders }: Snapshot) => new Map(emptyFolders.map((name) => [`${name}/`, true]));
  const names = new Set(
    inTrees.concat(differing(new Map(from.modes), new Map(to.modes)), differing(folders(from), folders(to))),
  );
  // A folder that was only filled or emptied has not come or gone.
  for (const name of [...names]) for (const parent of parentsOf(name)) names.delete(`${parent}/`);
  return [...names];
}

/** A snapshot's view of some names. */
export interface View {
  get(name: Name): Version | undefined;
  /** It may have been there, and was not saved. */
  isUnknown(name: Name): boolean;
}

/** Spares git the rest of the tree, if the names fit on every system's command line as they are. */
function pathspecs(names: ReadonlySet<Name>): string[] {
  const all = [...names].map((name) => `./${name}`);
  const line = all.join(" ");
  return line.length <= MAX_PATHSPECS_LENGTH && /^[\w ./@+,=()[\]-]*$/.test(line) ? all : [];
}

export async function viewOf(store: Store, snapshot: Snapshot, names: ReadonlySet<Name>): Promise<View> {
  const nameIn = (record: string): Name => record.slice(record.indexOf("\t") + 1);
  const records = await store.withObjects((call) =>
    gitRecords(["ls-tree", "-r", "-z", snapshot.tree, ...pathspecs(names)], call, (record) =>
      names.has(nameIn(record)),
    ),
  );
  const modes = new Map(snapshot.modes);
  const versions = new Map<Name, Version>();
  for (const name of snapshot.emptyFolders) versions.set(`${name}/`, { kind: "folder", blob: "", mode: 0 });
  for (const record of records) {
    const [name, gitMode, blob] = [nameIn(record), record.slice(0, 6), record.slice(12, 52)];
    const mode = modes.get(name) ?? usualFor(snapshot.usualMode, gitMode === "100755");
    versions.set(name, gitMode === "120000" ? { kind: "link", blob, mode: 0 } : { kind: "file", blob, mode });
  }
  const unsaved = new Set(snapshot.unsaved);
  return { get: (name) => versions.get(name), isUnknown: (name) => !versions.has(name) && isUnder(unsaved, name) };
}

/** The blobs that are no larger than `maxBytes`, in order, until `totalBytes` have been read. */
export function readSmall(
  store: Store,
  blobs: string[],
  maxBytes: number,
  totalBytes: number,
): Promise<Map<string, Buffer>> {
  const lines = (ids: string[]): Buffer => Buffer.from(ids.map((id) => `${id}\n`).join(""));
  return store.withObjects(async (call) => {
    const headers = (
      await git(["cat-file", "--batch-check"], { ...call, input: lines([...new Set(blobs)]) })
    ).toString();
    const sized = [...headers.matchAll(/^(\w+) blob (\d+)$/gm)]
      .map(([header, id = "", size]) => ({ header, id, size: Number(size) }))
      .filter(({ size }) => size <= maxBytes);
    const small = asManyAsFit(sized, totalBytes, ({ size }) => size);
    const output = await git(["cat-file", "--batch"], { ...call, input: lines(small.map(({ id }) => id)) });
    const contents = new Map<string, Buffer>();
    let at = 0;
    for (const { header, id, size } of small) {
      at += header.length + 1;
      contents.set(id, output.subarray(at, at + size));
      at += size + 1;
    }
    return contents;
  });
}
