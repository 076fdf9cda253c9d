import { cpSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pair, parseOffer } from "@compa/client";
import { nodeRuntime } from "@compa/client/node-runtime";
import { onTestFinished } from "vitest";
import { firstLine, newComputer } from "../../../e2e/support/computer.ts";
import { version } from "../../../package.json";

const ROOT = join(import.meta.dirname, "../../..");
export const OLD_VERSION = "0.0.1";

/** A computer whose bridge is stopped with the test, even if a command started it in the background. */
export function idleComputer() {
  const computer = newComputer();
  onTestFinished(() => computer.compa("stop"));
  return computer;
}

export async function runningComputer() {
  const computer = idleComputer();
  return { ...computer, bridge: await computer.startBridge("--port", "0") };
}

/** A computer on which an older release still runs its bridge, though its files have been replaced. */
export async function upgradedComputer() {
  const computer = idleComputer();
  const old = join(computer.home, "old");
  for (const name of ["compa.cjs", "bridge.bundle"]) cpSync(join(ROOT, "dist", name), join(old, name));
  symlinkSync(join(ROOT, "node_modules"), join(computer.home, "node_modules"));
  const bin = join(old, "compa.cjs");
  writeFileSync(bin, readFileSync(bin, "utf8").replace(`"${version}"`, `"${OLD_VERSION}"`));
  await firstLine(computer.start(process.execPath, [bin, "bridge", "--port", "0"]).child);
  rmSync(old, { recursive: true });
  return computer;
}

export function pairAs(name, url) {
  return pair(parseOffer(url), name, nodeRuntime);
}

/** Resolves with the first match of a pattern in what a stream gives from now on. */
export function printed(stream, pattern) {
  let text = "";
  return new Promise((resolve) => {
    stream.on("data", (chunk) => {
      text += chunk;
      const match = pattern.exec(text);
      if (match) resolve(match[0]);
    });
  });
}
