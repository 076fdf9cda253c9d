import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { rowsOf } from "@compa/local/sqlite";
import { expect, test } from "vitest";
import { openDatabase } from "../src/journal/database.ts";
import { MIGRATIONS } from "../src/journal/migrations.ts";
import { Log } from "../src/log.ts";
import { scratchFolder, startTestBridge } from "./harness.ts";

const NEXT = [...MIGRATIONS, "ALTER TABLE requests ADD COLUMN extra TEXT"];

test("a later migration keeps what was stored, and the older release then refuses the file untouched", async () => {
  const bridge = await startTestBridge();
  const { request } = await bridge.ask("ls");
  await bridge.stop();
  const upgraded = await openDatabase(bridge.home.journal, NEXT);
  expect(upgraded.prepare("SELECT id, extra FROM requests").all()).toEqual([{ id: request.id, extra: null }]);
  upgraded.close();
  const before = readFileSync(bridge.home.journal);
  await expect(bridge.restart()).rejects.toThrow("written by a newer Code Compa");
  expect(readFileSync(bridge.home.journal).equals(before)).toBe(true);
});

test("a migration that fails leaves the schema as it was", async () => {
  const file = join(scratchFolder(), "journal.db");
  await expect(openDatabase(file, [...MIGRATIONS, `${NEXT.at(-1)}; nonsense`])).rejects.toThrow("Cannot use");
  const database = await openDatabase(file, NEXT);
  expect(database.prepare("PRAGMA user_version").get().user_version).toBe(NEXT.length);
  expect(database.prepare("PRAGMA synchronous").get().synchronous).toBe(2);
  database.close();
});

test("a damaged database is named and left as it is", async () => {
  const file = join(scratchFolder(), "journal.db");
  writeFileSync(file, "not a database, but somebody's data".repeat(10));
  await expect(openDatabase(file)).rejects.toThrow(`Cannot use ${file}`);
  expect(readFileSync(file, "utf8")).toBe("not a database, but somebody's data".repeat(10));
});

test("the log rotates at 1 MiB, keeps one older file, and has one line for each event", () => {
  const file = join(scratchFolder(), "bridge.log");
  const log = new Log(file);
  for (let index = 0; index < 1000; index++) log.info("x".repeat(3500));
  log.warn("two\nlines \u001b[31m");
  expect([file, `${file}.1`].map((name) => statSync(name).size < 2 ** 20 + 4000)).toEqual([true, true]);
  expect(existsSync(`${file}.2`)).toBe(false);
  expect(JSON.parse(readFileSync(file, "utf8").trimEnd().split("\n").at(-1)).text).toBe("two\nlines \u001b[31m");
});

test("the log holds no command and no answer", async () => {
  const bridge = await startTestBridge();
  const { request, settled } = await bridge.ask("deploy --token hunter2");
  await bridge.answer(request, "deny", { text: "hunter3" });
  await settled;
  await expect(bridge.hook('{"command": hunter4')).rejects.toThrow();
  expect(readFileSync(bridge.home.log, "utf8")).not.toContain("hunter");
});

test("a database in memory leaves no file", async () => {
  (await openDatabase(":memory:")).close();
  expect(existsSync(":memory:")).toBe(false);
});

test("rows that are being read keep their statement from the garbage collector", async () => {
  const database = await openDatabase(":memory:");
  const statement = new WeakRef(database.prepare("SELECT 1 AS number UNION SELECT 2"));
  const rows = rowsOf(statement.deref());
  await setImmediate();
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
  expect(statement.deref()).toBeDefined();
  expect([...rows]).toEqual([{ number: 1 }, { number: 2 }]);
});
