import { execFile } from "node:child_process";
import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { findHome } from "@compa/local/home";
import { expect, test } from "vitest";
import { refreshLauncher } from "../src/agents/install/launcher.ts";
import { pluginFile } from "../src/agents/install/plugin-file.ts";
import { scratchFolder } from "./harness.ts";

test("an installed plugin follows a moved package, and is silent without one or under the ACP proxy", async () => {
  const folder = scratchFolder();
  const home = findHome(join(folder, `it's "home"`));
  const [file, first, second] = ["plugin.mjs", "first", "second"].map((name) => join(folder, name));
  writeFileSync(file, pluginFile(home, file, "bundle.cjs", 'console.log(compa?.found ?? "nothing");').apply(null));
  const load = (env = {}) => promisify(execFile)(process.execPath, [file], { env });
  const install = (place) => refreshLauncher(home, { node: process.execPath, hook: join(place, "hook.cjs") });
  const nothing = { stdout: "nothing\n", stderr: "" };

  mkdirSync(first);
  writeFileSync(join(first, "bundle.cjs"), "exports.found = __dirname;");
  await install(first);
  renameSync(first, second);
  expect(await load()).toEqual(nothing);
  await install(second);
  expect((await load()).stdout).toMatch(/second\n$/);
  expect(await load({ COMPA_STAND_DOWN: "1" })).toEqual(nothing);
  rmSync(home.dir, { recursive: true });
  expect(await load()).toEqual(nothing);
});
