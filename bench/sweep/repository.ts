import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const FILES_PER_FOLDER = 20;
const LINES_PER_FILE = 20;
export const PICTURE = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

export function sourceFile(number: number): string {
  const folder = Math.floor(number / FILES_PER_FOLDER);
  return `src/part${folder % 10}/module${folder}/file${number}.ts`;
}

/** A git repository of source files, with a remote on the same disk. */
export class Repository {
  readonly folder: string;
  readonly #env: NodeJS.ProcessEnv;
  #edits = 0;

  constructor(folder: string, files: number, env: NodeJS.ProcessEnv) {
    this.folder = folder;
    this.#env = env;
    for (let number = 0; number < files; number++) {
      const path = join(folder, sourceFile(number));
      const line = (_: unknown, at: number): string => `export const price${number}_${at} = total(${at});\n`;
      if (number % FILES_PER_FOLDER === 0) mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, Array.from({ length: LINES_PER_FILE }, line).join(""));
    }
  }

  git(...args: string[]): string {
    return execFileSync("git", args, { cwd: this.folder, env: this.#env, encoding: "utf8", stdio: "pipe" }).trim();
  }

  init(): void {
    this.git("init", "-q", "-b", "main");
    this.git("add", "-A");
    this.git("commit", "-qm", "Start");
    this.git("clone", "-q", "--bare", "--shared", ".", `${this.folder}.git`);
    this.git("remote", "add", "origin", `${this.folder}.git`);
    this.git("fetch", "-q");
  }

  /** Adds a line to the first so many files, here or in a worktree, and returns their paths. */
  edit(count: number, folder = this.folder): string[] {
    const paths = Array.from({ length: count }, (_, number) => sourceFile(number));
    this.#edits++;
    for (const path of paths) appendFileSync(join(folder, path), `export const edit${this.#edits} = true;\n`);
    return paths;
  }
}
