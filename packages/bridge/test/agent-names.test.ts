import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { AGENTS } from "../src/agents/agents.ts";
import { INSTALLERS } from "../src/agents/install/installers.ts";

const ROOT = join(import.meta.dirname, "../../..");
const NAMES = AGENTS.map(({ name }) => name).join("|");
const IN_ITS_FOLDER = new RegExp(`^packages/bridge/src/agents/(?:${NAMES})/`);
const REGISTRY = /^packages\/bridge\/src\/agents\/(?:agents|hook-environment|install\/installers)\.ts$/;
/** An agent's name as a whole string, or its `Agent` imported, from which the name could be had. */
const NAMING = new RegExp(`(["'\`])(?:${NAMES})(?::\\w*)?\\1|/(?:${NAMES})/agent\\.ts`);
/** `compa acp` and `compa mcp` are commands that share their name with an adapter. */
const COMMAND = /\bcommand(?:\(| === )"(?:acp|mcp)"/;
/** The built-in agent itself, its folder in COMPA_HOME, and the command that starts it. */
const BUILT_IN = /^packages\/(?:agent\/|local\/src\/home\.ts|cli\/src\/commands\/agent\.ts)/;

/** Those commands' own files are their adapters' other halves, and say who is calling. */
function withoutOwnName(path, line) {
  const own = BUILT_IN.test(path) ? "codra" : /^packages\/cli\/src\/(?:commands\/)?(acp|mcp)[/.]/.exec(path)?.[1];
  return own ? line.replaceAll(`"${own}"`, "") : line;
}

function sources() {
  const folders = ["packages", "apps"].flatMap((top) =>
    readdirSync(join(ROOT, top)).map((name) => `${top}/${name}/src`),
  );
  return folders.flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true })
      .filter((name) => /(?<!\.test)\.tsx?$/.test(name))
      .map((name) => `${folder}/${name}`),
  );
}

test("outside the adapters' folders and the registries, no source names an agent", () => {
  const outside = sources().filter((path) => !IN_ITS_FOLDER.test(path) && !REGISTRY.test(path));
  expect(outside).toContain("packages/cli/src/program.ts");
  const naming = outside.flatMap((path) =>
    readFileSync(join(ROOT, path), "utf8")
      .split("\n")
      .filter(
        (line) => NAMING.test(withoutOwnName(path, line)) && !COMMAND.test(line) && !/^\s*(?:\/\/|\/?\*)/.test(line),
      )
      .map((line) => `${path}: ${line.trim()}`),
  );
  expect(naming).toEqual([]);
});

test("every folder with an agent is registered, and so is every installer", () => {
  const foldersWith = (file) =>
    sources().flatMap(
      (path) => new RegExp(`^packages/bridge/src/agents/(?!install/)([^/]+)/${file}$`).exec(path)?.[1] ?? [],
    );
  expect(AGENTS.map(({ name }) => name).sort()).toEqual(foldersWith("agent.ts").sort());
  expect(INSTALLERS.map(({ agent }) => agent.name).sort()).toEqual(foldersWith("installer.ts").sort());
});
