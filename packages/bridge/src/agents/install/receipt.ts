import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Home } from "@compa/local/home";
import { shortHash } from "@compa/local/text/short-hash";
import writeFileAtomic from "write-file-atomic";
import * as z from "zod/mini";

const Receipt = z.object({
  /** The file's text if it held no value, or null if there was no file. */
  blank: z.optional(z.nullable(z.string())),
  /** By path, the objects and arrays that were empty, with the white space before their closing bracket. */
  empty: z.record(z.string(), z.string().check(z.regex(/^[ \t\r\n]*$/))),
  /** Our edits that are in force, each with the switch or known word that it replaced, or "". */
  edits: z._default(z.record(z.string(), z.string()), () => ({})),
});

/** One for each file, shared by its edits. It holds no text of the user's choosing but comments in an otherwise empty file. */
export type Receipt = z.infer<typeof Receipt>;

function receiptPath(home: Home, path: string): string {
  return join(home.dir, `settings-receipt-${shortHash(path, 16)}.json`);
}

function write(home: Home, path: string, receipt: object): void {
  mkdirSync(home.dir, { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(receiptPath(home, path), JSON.stringify(receipt), { mode: 0o600 });
}

export function readReceipt(home: Home, file: string): Receipt {
  try {
    return Receipt.parse(JSON.parse(readFileSync(receiptPath(home, file), "utf8")));
  } catch {
    // Without one, entries that name us are still taken out, and switches stay as they are.
    return { empty: {}, edits: {} };
  }
}

export function saveReceipt(home: Home, file: string, receipt: Receipt): void {
  if (Object.keys(receipt.edits).length > 0) write(home, file, receipt);
  else rmSync(receiptPath(home, file), { force: true });
}

/** Each new folder gets a receipt of its own, since several agents' files may come to share it. */
export function makeFolder(home: Home, folder: string): void {
  if (existsSync(folder)) return;
  makeFolder(home, dirname(folder));
  mkdirSync(folder);
  write(home, folder, {});
}

/** Removes the folder and those above it, as far as we made them and they are empty. */
export function removeOurFolders(home: Home, folder: string): void {
  if (!existsSync(receiptPath(home, folder)) || readdirSync(folder).length > 0) return;
  rmdirSync(folder);
  rmSync(receiptPath(home, folder));
  removeOurFolders(home, dirname(folder));
}
