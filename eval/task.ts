import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

type Files = Record<string, string>;

export interface Task {
  name: string;
  prompt: string;
  files: Files;
  /** Never in the workspace. The body of a module that runs there, with `assert`, `fs`, `read` and `load`. */
  check: string;
  /** The files that a right answer changes. Only the tests use it. */
  solution: Files;
}

const CHECK_MS = 20_000;
const PACKAGE = `${JSON.stringify({ private: true, type: "module", scripts: { test: "node --test" } }, null, 2)}\n`;
const PRELUDE = `
import assert from "node:assert/strict";
import fs from "node:fs";
import { pathToFileURL } from "node:url";
const read = (path) => fs.readFileSync(path, "utf8");
const load = (path) => import(pathToFileURL(path));`;

export function writeFiles(workspace: string, files: Files): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(workspace, path)), { recursive: true });
    writeFileSync(join(workspace, path), text);
  }
}

export function setUp(task: Task, workspace: string): void {
  writeFiles(workspace, { "package.json": PACKAGE, ...task.files });
}

/** The check runs a model's code, so it gets no environment, no child process and no file outside the workspace. */
export function isSolved(task: Task, workspace: string): Promise<boolean> {
  const permission = process.allowedNodeEnvironmentFlags.has("--permission")
    ? "--permission"
    : "--experimental-permission";
  const flags = [permission, `--allow-fs-read=${workspace}`, `--allow-fs-write=${workspace}`, "--input-type=module"];
  // Code that exits early, with 0, has not passed.
  const proof = randomUUID();
  return new Promise((resolve) => {
    const options = { cwd: workspace, env: {}, timeout: CHECK_MS, killSignal: "SIGKILL" as const };
    execFile(process.execPath, flags, options, (error, stdout) => resolve(!error && stdout.includes(proof))).stdin?.end(
      `${PRELUDE}\n${task.check}\nconsole.log("${proof}");`,
    );
  });
}
