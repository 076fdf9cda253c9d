import {
  chmodSync,
  closeSync,
  copyFileSync,
  openSync,
  readdirSync,
  readFileSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import { create } from "@bufbuild/protobuf";
import { setAsideNotes } from "@compa/local/set-aside";
import { PresenceSchema } from "@compa/proto/inbox";
import { expect, test } from "vitest";
import { verifyDecisions } from "../src/audit/reader.ts";
import { openDatabase } from "../src/journal/database.ts";
import { Journal } from "../src/journal/journal.ts";
import { Settings } from "../src/journal/settings.ts";
import { Log } from "../src/log.ts";
import { Api } from "../src/server/api.ts";
import { openPhone, pairPhone } from "./devices-rig.ts";
import { scratchFolder, startTestBridge } from "./harness.ts";

const PAGE = 4096;

/** A stopped bridge with one pairing and one decision. */
async function usedBridge() {
  const bridge = await startTestBridge();
  const { pairing, connection } = await pairPhone(bridge);
  connection.close();
  const { request, settled } = await bridge.ask("ls");
  await bridge.answer(request, "allow");
  await settled;
  await bridge.stop();
  const { setAside, journal } = bridge.home;
  const keptFile = () => readFileSync(join(setAside, readdirSync(setAside)[0], "journal.db"));
  return { bridge, pairing, journal, keptFile };
}

/** Returns the file as it is afterwards. */
async function spoil(file: string, table: string | undefined, first = ""): Promise<Buffer> {
  const database = await openDatabase(file);
  database.exec(`${first}; PRAGMA wal_checkpoint(TRUNCATE)`);
  const page = table ? database.prepare("SELECT rootpage FROM sqlite_schema WHERE name = ?").get(table).rootpage : 1;
  database.close();
  const descriptor = openSync(file, "r+");
  writeSync(descriptor, Buffer.alloc(PAGE, "x"), 0, PAGE, (page - 1) * PAGE);
  closeSync(descriptor);
  return readFileSync(file);
}

test("a database whose start is damaged is set aside unchanged, and the bridge starts anew and says so", async () => {
  const { bridge, journal, keptFile } = await usedBridge();
  const damaged = await spoil(journal, undefined);
  await bridge.restart();
  expect(keptFile().equals(damaged)).toBe(true);
  expect(setAsideNotes(bridge.home)).toEqual([expect.stringMatching(/was damaged.*Pair your devices again/)]);
  expect(await verifyDecisions(bridge.home)).toMatchObject({ head: { number: 0 }, problems: [] });
});

test("damage to one table loses only its part: the phone stays paired, and the decisions verify", async () => {
  const { bridge, pairing, journal, keptFile } = await usedBridge();
  const damaged = await spoil(journal, "items");
  await bridge.restart();
  expect(keptFile().equals(damaged)).toBe(true);
  expect(setAsideNotes(bridge.home)).toEqual([expect.stringContaining("goes on without: timelines.")]);
  await openPhone(pairing).becomes("online");
  expect(await verifyDecisions(bridge.home)).toMatchObject({ head: { number: 1 }, problems: [] });
});

test("damage that a running bridge meets is set aside, and a waiting request is answered afterwards", async () => {
  const { bridge, pairing, journal } = await usedBridge();
  await spoil(journal, "checkpoints", "INSERT INTO settings VALUES ('too large to check', zeroblob(3000000))");
  await bridge.restart();
  const phone = openPhone(pairing);
  const { request, settled } = await bridge.ask("pwd");
  expect(setAsideNotes(bridge.home)).toEqual([]);
  await expect(bridge.owner.bridge.getDiagnostics({})).rejects.toThrow("The database is damaged.");
  await expect.poll(() => setAsideNotes(bridge.home)).toEqual([expect.stringContaining("without: checkpoints.")]);
  expect((await phone.connection.answer(request, { optionId: "deny" })).accepted).toBe(true);
  expect((await settled).answer.optionId).toBe("deny");
});

test("a read-only database is set aside, and the bridge goes on with a copy", async () => {
  const { bridge, pairing, journal, keptFile } = await usedBridge();
  const before = readFileSync(journal);
  chmodSync(journal, 0o400);
  await bridge.restart();
  expect(keptFile().equals(before)).toBe(true);
  expect(setAsideNotes(bridge.home)).toEqual([expect.stringMatching(/was read-only.*a copy of all of it/)]);
  await openPhone(pairing).becomes("online");
});

test("what a crash left of a newer database, or of one cut to nothing, is refused with its log untouched", async () => {
  const [running, crashed] = ["running.db", "crashed.db"].map((name) => join(scratchFolder(), name));
  const database = await openDatabase(running);
  database.exec("PRAGMA user_version = 1000");
  for (const ending of ["", "-wal"]) copyFileSync(running + ending, crashed + ending);
  database.close();
  const both = () => Buffer.concat(["", "-wal"].map((ending) => readFileSync(crashed + ending)));
  for (const refusal of ["written by a newer Code Compa", "The database is damaged"]) {
    const before = both();
    await expect(openDatabase(crashed)).rejects.toThrow(refusal);
    expect(both().equals(before)).toBe(true);
    writeFileSync(crashed, "");
  }
});

test("on a full disk a caller is told so, and batched entries wait for room", async () => {
  const database = await openDatabase(":memory:");
  const log = new Log(join(scratchFolder(), "bridge.log"));
  const journal = new Journal(database, new Settings(database), log);
  const event = { case: "presence", value: create(PresenceSchema) } as const;
  journal.commitSoon((append) => append({ at: 0, workspace: "x".repeat(3 * PAGE), session: "", event }));
  database.exec("PRAGMA max_page_count = 1");
  const errors = [];
  log.onError = (error) => errors.push(error);
  journal.flush();
  expect(new Api(log).unexpected(errors[0], "/Answer").rawMessage).toContain("disk is full. Free some space");
  database.exec("PRAGMA max_page_count = 1000");
  journal.flush();
  expect(journal.head).toBe(1);
});
