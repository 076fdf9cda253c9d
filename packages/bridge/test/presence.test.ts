import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { platformOf } from "@compa/local/platform";
import { expect, onTestFinished, test } from "vitest";
import { allOnPath, settingsFolder } from "../src/agents/presence.ts";

test.each([
  ["linux", ["npm"], ""],
  ["darwin", ["npm"], ""],
  ["win32", ["npm.exe", "npm.cmd"], '"'],
])("on %s only the programs that it can start are found", (name, found, quote) => {
  const folder = mkdtempSync(join(tmpdir(), "compa-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const file of ["npm", "npm.cmd", "npm.exe"]) writeFileSync(join(folder, file), "");
  expect(allOnPath("npm", quote + folder + quote, platformOf(name))).toEqual(found.map((file) => join(folder, file)));
});

test.each([
  ["linux", "xdg", ".config"],
  ["darwin", join(homedir(), "Library/Application Support"), "Library/Application Support"],
  ["win32", "roaming", "AppData/Roaming"],
])("on %s editors' settings are looked for where that system keeps them", (name, moved, usual) => {
  expect(settingsFolder(platformOf(name), { XDG_CONFIG_HOME: "xdg", APPDATA: "roaming" })).toBe(moved);
  expect(settingsFolder(platformOf(name), {})).toBe(join(homedir(), usual));
});
