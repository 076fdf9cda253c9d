import { accessSync, constants, existsSync, mkdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { codeOf } from "@compa/local/errors";
import { BOM, encodingOf } from "@compa/local/files/content";
import { Code, ConnectError } from "@connectrpc/connect";
import writeFileAtomic from "write-file-atomic";
import { type FiledRule, idOf, type Problem, problemInWords } from "./rule.ts";
import { type Change, type Contents, changeRules, FIRST_TEXT, readRules } from "./rules-text.ts";

const MAX_BYTES = 512 * 1024;
/** A change takes milliseconds, so a lock that is older was left by a crash. */
const STALE_LOCK_MS = 3000;
const LOCK_POLL_MS = 10;

export interface Filed {
  rules: FiledRule[];
  autopilot: boolean;
  problem?: Problem;
}

/** A line that ends in a lone carriage return would run on, and a comment would swallow every rule. */
function plain(text: string): string {
  return text.replace(BOM, "").replace(/\r(?!\n)/g, "\n");
}

function contentsOf(bytes: Buffer): Contents {
  const text = bytes.toString(encodingOf(bytes));
  const contents = readRules(plain(text));
  if (Buffer.from(text, encodingOf(bytes)).equals(bytes)) return contents;
  const line = text.slice(0, text.indexOf("\ufffd")).split("\n").length;
  return { ...contents, problem: { line, text: "Save the file as UTF-8." } };
}

/** The bridge and the command line both change the file. */
function locked(lock: string, work: () => void): void {
  for (;;) {
    try {
      mkdirSync(lock);
      break;
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
      const since = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      if (Math.abs(Date.now() - since) > STALE_LOCK_MS) rmSync(lock, { recursive: true, force: true });
      else Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, LOCK_POLL_MS);
    }
  }
  try {
    work();
  } finally {
    rmSync(lock, { recursive: true, force: true });
  }
}

/** One rules file. It is read at every use, since a file's time is too coarse to show a change, and parsed once. */
export class RulesFile {
  readonly path: string;
  readonly #readOnly: boolean;
  #last?: { bytes: Buffer; filed: Filed };

  constructor(path: string, { readOnly = false } = {}) {
    this.path = path;
    this.#readOnly = readOnly;
  }

  /** Empty if there is no file. A pipe in its place would hold the bridge for ever, so it is not opened. */
  #bytes(): Buffer {
    const status = statSync(this.path, { throwIfNoEntry: false });
    if (status && !status.isFile()) throw new Error("it is not a plain file");
    if (status && status.size > MAX_BYTES) throw new Error("it is larger than 512 kB");
    return status ? readFileSync(this.path) : Buffer.alloc(0);
  }

  #parsed(bytes: Buffer): Filed {
    if (this.#last?.bytes.equals(bytes)) return this.#last.filed;
    const file = this.path;
    const { rules, autopilot, problem } = contentsOf(bytes);
    const filed = {
      rules: rules.map(({ rule, line }) => ({ ...rule, id: idOf(rule), file, line, readOnly: this.#readOnly })),
      autopilot,
      problem: problem && { file, ...problem },
    };
    this.#last = { bytes, filed };
    return filed;
  }

  /** Never throws. */
  read(): Filed {
    const file = this.path;
    try {
      return this.#parsed(this.#bytes());
    } catch (error) {
      const text = `The file cannot be read: ${codeOf(error) || ConnectError.from(error).rawMessage}.`;
      return {
        rules: [],
        autopilot: false,
        problem: codeOf(error) === "ENOTDIR" ? undefined : { file, line: 0, text },
      };
    }
  }

  /** Keeps the file's encoding, mode and links, and never writes over one that is broken. */
  change(change: Change): void {
    try {
      mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
      locked(`${this.path}.lock`, () => this.#write(change));
    } catch (error) {
      if (error instanceof ConnectError || !codeOf(error)) throw error;
      const message = `${this.path} cannot be written: ${codeOf(error)}. Check its permissions and the disk.`;
      throw new ConnectError(message, Code.FailedPrecondition);
    }
  }

  #write(change: Change): void {
    const refuse = (why: string) => new ConnectError(`${why} The file was left as it is.`, Code.FailedPrecondition);
    const { problem } = this.read();
    if (problem) throw refuse(`Mend the rules first. ${problemInWords(problem)}`);
    const bytes = this.#bytes();
    const before = bytes.toString(encodingOf(bytes));
    const text = changeRules(before.trim() ? plain(before) : FIRST_TEXT, change);
    const after = Buffer.from(before.startsWith(BOM) ? BOM + text : text, encodingOf(bytes));
    if (after.equals(bytes)) return;
    if (after.length > MAX_BYTES) throw refuse("There are too many rules. Remove some.");
    if (this.#parsed(after).problem)
      throw refuse(`That change does not fit the layout of ${this.path}. Make it by hand.`);
    // A rename would replace a read-only file without complaint.
    if (existsSync(this.path)) accessSync(this.path, constants.W_OK);
    writeFileAtomic.sync(this.path, after, bytes.length === 0 ? { mode: 0o600 } : {});
  }
}
