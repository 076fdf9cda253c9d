import { lstat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { realFolder } from "../files/paths.ts";
import { refusal } from "../refusal.ts";
import { type GitCall, GitMissing, git, gitRecords, gitText } from "./git.ts";
import type { Name } from "./name.ts";

const READ_LIMIT_MS = 60_000;
/** They lead to the person's own settings, which say what is ignored and how lines end. */
const SETTINGS_VARIABLES = [
  ...["HOME", "USERPROFILE", "XDG_CONFIG_HOME"],
  ...["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_ATTR_NOSYSTEM"],
];
const UNDER_WAY: Readonly<Record<string, string>> = {
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
};

type Extras = Pick<GitCall, "names" | "input" | "tolerate" | "variables">;

export interface Uncommitted {
  /** From the folder. An ignored folder, or a repository inside this one, ends with "/". */
  name: Name;
  state: "changed" | "untracked" | "ignored";
  deleted: boolean;
}

interface Facts {
  folder: string;
  top: string;
  prefix: Name;
  gitFolder: string;
  objects: string;
  config: ReadonlyMap<string, string>;
  call: GitCall;
}

function callIn(folder: string, signal: AbortSignal, env: NodeJS.ProcessEnv): GitCall {
  const variables = Object.fromEntries(SETTINGS_VARIABLES.map((name) => [name, env[name]]));
  // Otherwise plain files, which a device may write, could pass for a repository with settings and hooks of its own.
  return { folder, signal, variables, settings: ["safe.bareRepository=explicit"] };
}

function withoutPrograms(config: Facts["config"]): string[] {
  const filters = new Set([...config.keys()].flatMap((key) => /^(filter\..*)\.\w+$/s.exec(key)?.[1] ?? []));
  // Git would take the "=" for the end of the name, and leave that filter on.
  if ([...filters].some((name) => name.includes("="))) {
    throw refusal('A git filter here has "=" in its name, so it cannot be switched off. Rename it.');
  }
  const off = ["clean=", "smudge=", "process=", "required=false"];
  const quiet = ["core.hooksPath=/dev/null", "core.splitIndex=false", "core.safecrlf=false"];
  return [...quiet, ...[...filters].flatMap((name) => off.map((setting) => `${name}.${setting}`))];
}

/** Reads a project's repository from a folder in it. It takes no lock, and runs no hook, filter or helper. */
export class Repository {
  readonly folder: string;
  readonly top: string;
  /** The folder's name from the top, with a last "/". */
  readonly prefix: Name;
  readonly gitFolder: string;
  readonly objects: string;
  readonly config: ReadonlyMap<string, string>;
  readonly #call: GitCall;
  readonly #settings: string[];

  private constructor(facts: Facts) {
    this.folder = facts.folder;
    this.top = facts.top;
    this.prefix = facts.prefix;
    this.gitFolder = facts.gitFolder;
    this.objects = facts.objects;
    this.config = facts.config;
    this.#call = facts.call;
    this.#settings = withoutPrograms(facts.config);
  }

  /** Undefined if the folder is in none. `signal` ends whatever it is reading. */
  static async open(folder: string, signal: AbortSignal, env = process.env): Promise<Repository | undefined> {
    const call = callIn(folder, signal, env);
    const question = ["rev-parse", "--show-cdup", "--git-dir", "--git-path", "objects", "--is-inside-work-tree"];
    const answers = await Promise.all([
      limited(call, (each) => gitText([...question, "--show-prefix"], each)),
      limited(call, (each) => gitText(["config", "--list", "-z"], each)),
    ]).catch((error) => {
      if (error instanceof GitMissing || !/not a git repository|cannot change to|bare repository/.test(error.message))
        throw error;
    });
    if (!answers) return undefined;
    const [up = "", gitFolder = "", objects = "", inside, ...prefix] = answers[0].split("\n");
    if (inside !== "true") return undefined;
    const entries = answers[1].split("\0").map((entry): [string, string] => {
      const [key = "", ...value] = entry.split("\n");
      return [key, value.join("\n")];
    });
    return new Repository({
      folder,
      top: realFolder(resolve(folder, up)),
      prefix: Buffer.from(prefix.join("\n")).toString("latin1"),
      gitFolder: resolve(folder, gitFolder),
      objects: resolve(folder, objects),
      config: new Map(entries),
      call,
    });
  }

  get remotes(): string[] {
    return [...this.config.keys()].flatMap((key) => /^remote\.(.*)\.url$/.exec(key)?.[1] ?? []);
  }

  run<T>(work: (call: GitCall) => Promise<T>, extras: Extras = {}): Promise<T> {
    const call = this.#call;
    const variables = { ...call.variables, ...extras.variables };
    return limited({ ...call, ...extras, variables, settings: call.settings?.concat(this.#settings) }, work);
  }

  text(args: string[], extras?: Extras): Promise<string> {
    return this.run((call) => gitText(args, call), extras);
  }

  bytes(args: string[], extras?: Extras): Promise<Buffer> {
    return this.run((call) => git(args, call), extras);
  }

  records(args: string[], extras?: Extras): Promise<string[]> {
    return this.run((call) => gitRecords(args, call), extras);
  }

  /** The id for "HEAD" or a ref's full name. Empty if there is none. */
  commit(ref: string): Promise<string> {
    return this.text(["rev-parse", "--quiet", "--verify", `${ref}^{commit}`], { tolerate: 1 });
  }

  /** Empty on a detached head. */
  async branch(): Promise<string> {
    return (await this.text(["symbolic-ref", "--quiet", "HEAD"], { tolerate: 1 })).replace(/^refs\/heads\//, "");
  }

  async count(...revisions: string[]): Promise<number> {
    return Number(await this.text(["rev-list", "--count", ...revisions, "--"]));
  }

  /** Each as its short id and its subject. */
  async subjects(...revisions: string[]): Promise<string[]> {
    const lines = (await this.text(["rev-list", "--format=%h %<(200,trunc)%s", ...revisions, "--"])).split("\n");
    return lines.filter((_line, at) => at % 2 === 1).map((line) => line.trimEnd());
  }

  /** What differs from the last commit, in the folder. A submodule's own files are not looked at. */
  async uncommitted(withIgnored = false): Promise<Uncommitted[]> {
    const flags = ["-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=dirty"];
    const ignored = withIgnored ? ["--ignored=matching"] : [];
    return (await this.records(["status", "--porcelain", ...flags, ...ignored, "--", "."])).map((record) => ({
      name: record.slice(3 + this.prefix.length),
      state: record.startsWith("??") ? "untracked" : record.startsWith("!!") ? "ignored" : "changed",
      deleted: /^([ AMT]D|D[ D])/.test(record),
    }));
  }

  /** "merge", "rebase" or the like, if one has stopped half way. */
  async underWay(): Promise<string | undefined> {
    for (const [file, name] of Object.entries(UNDER_WAY)) {
      if (await lstat(join(this.gitFolder, file)).catch(() => undefined)) return name;
    }
    return undefined;
  }
}

async function limited<T>(call: GitCall, work: (call: GitCall) => Promise<T>): Promise<T> {
  call.signal.throwIfAborted();
  const ending = new AbortController();
  const end = (): void => ending.abort();
  const timer = setTimeout(end, READ_LIMIT_MS).unref();
  call.signal.addEventListener("abort", end);
  try {
    return await work({ ...call, signal: ending.signal });
  } catch (error) {
    throw ending.signal.aborted ? refusal("Git took too long to read the repository. Try again.") : error;
  } finally {
    clearTimeout(timer);
    call.signal.removeEventListener("abort", end);
  }
}
