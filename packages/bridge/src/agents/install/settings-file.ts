// Reads and replaces another program's settings file. The text that callers see has no byte order mark.
import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
} from "node:fs";
import { dirname, resolve } from "node:path";
import { codeOf } from "@compa/local/errors";
import { BOM, encodingOf } from "@compa/local/files/content";
import type { Home } from "@compa/local/home";
import writeFileAtomic from "write-file-atomic";
import { JsonTextError } from "./json-text.ts";
import { makeFolder, type Receipt, readReceipt, removeOurFolders, saveReceipt } from "./receipt.ts";

interface Contents {
  text: string | null;
  encode(text: string): Buffer;
}

function read(file: string): Contents {
  if (!existsSync(file)) return { text: null, encode: (text) => Buffer.from(text) };
  const bytes = readFileSync(file);
  const encoding = encodingOf(bytes);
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
    if (codeOf(error) !== "ENOENT") throw error;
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

export function readSettings<T>(file: string, look: (text: string) => T): T {
  return naming(file, () => look(read(file).text ?? ""));
}

/**
 * Works out a file's new text, or null for no file, and returns what writes it, unless nothing changes.
 * The write is atomic, and keeps the file's encoding, mode, owner and links to it.
 */
export function prepareEdit(
  home: Home,
  file: string,
  edit: (text: string | null, receipt: Receipt) => string | null,
): (() => void) | undefined {
  return naming(file, () => {
    const target = linkTarget(file);
    const before = read(target);
    const receipt = readReceipt(home, file);
    const text = edit(before.text, receipt);
    if (text === before.text) {
      // The person may have undone an edit by hand.
      saveReceipt(home, file, receipt);
      return undefined;
    }
    // A rename would replace a read-only file without complaint.
    if (before.text !== null) accessSync(target, constants.W_OK);
    return () =>
      naming(file, () => {
        if (text === null) {
          rmSync(target);
          removeOurFolders(home, dirname(target));
        } else {
          makeFolder(home, dirname(target));
          writeFileAtomic.sync(target, before.encode(text));
        }
        saveReceipt(home, file, receipt);
      });
  });
}
