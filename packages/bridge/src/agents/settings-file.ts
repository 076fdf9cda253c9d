// Reads and replaces another program's settings file. The text that callers see has no byte order mark.
import { createHash } from "node:crypto";
import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Home } from "@compa/local/home";
import writeFileAtomic from "write-file-atomic";
import * as z from "zod/mini";
import { JsonTextError } from "./json-text.ts";

const BOM = "\ufeff";

const Receipt = z.object({
  /** The file's text if it held no value, or null if there was no file. */
  blank: z.optional(z.nullable(z.string())),
  /** By path, the objects and arrays that were empty, with the white space before their closing bracket. */
  empty: z.record(z.string(), z.string().check(z.regex(/^[ \t\r\n]*$/))),
});

/** What an edit must remember to be undone exactly. It holds no setting, since settings may be secrets. */
export type Receipt = z.infer<typeof Receipt>;

/** The new text, or null for no file, and a receipt to keep for the next edit. */
export interface Edited {
  text: string | null;
  receipt?: Receipt;
}

interface Contents {
  text: string | null;
  encode(text: string): Buffer;
}

function read(file: string): Contents {
  if (!existsSync(file)) return { text: null, encode: (text) => Buffer.from(text) };
  const bytes = readFileSync(file);
  // Windows PowerShell saves UTF-16.
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? "utf16le" : "utf8";
  const whole = bytes.toString(encoding);
  if (!Buffer.from(whole, encoding).equals(bytes)) {
    throw new JsonTextError(whole, whole.indexOf("\ufffd"), "the text is not saved as UTF-8");
  }
  const mark = whole.startsWith(BOM) ? BOM : "";
  return { text: whole.slice(mark.length), encode: (text) => Buffer.from(mark + text, encoding) };
}

/** Where a link leads, even to a file that is not there yet. */
function linkTarget(file: string): string {
  if (!lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) return file;
  try {
    return realpathSync(file);
  } catch (error) {
    if (!(error instanceof Error && "code" in error && error.code === "ENOENT")) throw error;
    return linkTarget(resolve(realpathSync(dirname(file)), readlinkSync(file)));
  }
}

function naming<T>(file: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Error)) throw error;
    const place = error instanceof JsonTextError ? `${file}, line ${error.line}` : file;
    const problem = error instanceof RangeError ? "it is too large or nested too deeply" : error.message;
    const stop = problem.endsWith("?") ? "" : ".";
    throw new Error(`${place}: ${problem}${stop} The file was left as it is. Correct it and try again.`);
  }
}

function readReceipt(path: string): Receipt {
  try {
    return Receipt.parse(JSON.parse(readFileSync(path, "utf8")));
  } catch {
    // Without one, an edit is still undone, but for a list that was empty before.
    return { empty: {} };
  }
}

export function readSettings<T>(file: string, look: (text: string) => T): T {
  return naming(file, () => look(read(file).text ?? ""));
}

/** Replaces the file atomically, keeping its encoding, mode, owner and links to it. Returns whether it changed. */
export function editSettings(
  home: Home,
  file: string,
  edit: (text: string | null, receipt: Receipt) => Edited,
): boolean {
  const receiptPath = join(
    home.dir,
    `settings-receipt-${createHash("sha256").update(file).digest("hex").slice(0, 16)}.json`,
  );
  return naming(file, () => {
    const target = linkTarget(file);
    const before = read(target);
    const { text, receipt } = edit(before.text, readReceipt(receiptPath));
    if (text === before.text) return false;
    // A rename would replace a read-only file without complaint.
    if (before.text !== null) accessSync(target, constants.W_OK);
    if (receipt) {
      mkdirSync(home.dir, { recursive: true, mode: 0o700 });
      writeFileAtomic.sync(receiptPath, JSON.stringify(receipt), { mode: 0o600 });
    }
    mkdirSync(dirname(target), { recursive: true });
    if (text === null) rmSync(target);
    else writeFileAtomic.sync(target, before.encode(text));
    if (!receipt) rmSync(receiptPath, { force: true });
    return true;
  });
}
