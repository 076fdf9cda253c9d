import {
  chmodSync,
  closeSync,
  copyFileSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import { create } from "@bufbuild/protobuf";
import { setAsideNotes } from "@compa/local/set-aside";
import { PresenceSchema } from "@compa/proto/inbox";
import { expect, test, vi } from "vitest";
import { Audit } from "../src/audit/audit.ts";
import { verifyDecisions } from "../src/audit/reader.ts";
import { Inbox } from "../src/inbox/inbox.ts";
import { RequestStore } from "../src/inbox/request-store.ts";
import { openDatabase } from "../src/journal/database.ts";
import { Journal } from "../src/journal/journal.ts";
import { setAside } from "../src/journal/set-aside.ts";
import { Settings } from "../src/journal/settings.ts";
import { live } from "../src/life.ts";
import { Log } from "../src/log.ts";
import { Api } from "../src/server/api.ts";
import { openPhone, pairPhone } from "./devices-rig.ts";
import { scratchFolder, startTestBridge } from "./harness.ts";

vi.mock("node:fs", async (original) => {
  const real = await original();
  return { ...real, renameSync: vi.fn(real.renameSync) };
});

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

test("one that is both read-only and damaged is set aside too", async () => {
  const { bridge, journal, keptFile } = await usedBridge();
  const damaged = await spoil(journal, undefined);
  chmodSync(journal, 0o400);
  await bridge.restart();
  expect(keptFile().equals(damaged)).toBe(true);
  expect(setAsideNotes(bridge.home)).toEqual([expect.stringContaining("was damaged")]);
});

test("a newer database is refused though it is damaged", async () => {
  const { bridge, journal } = await usedBridge();
  const damaged = await spoil(journal, "items", "PRAGMA user_version = 1000");
  await expect(bridge.restart()).rejects.toThrow("written by a newer Code Compa");
  expect(readFileSync(journal).equals(damaged)).toBe(true);
  expect(setAsideNotes(bridge.home)).toEqual([]);
});

test("a move that is cut off at any step loses nothing, and the next start ends it", async () => {
  const { bridge, journal } = await usedBridge();
  const { home } = bridge;
  const rename = vi.mocked(renameSync).getMockImplementation();
  for (let step = 0, isCut = true; isCut; step++) {
    // As after a crash: the last change is only in the log.
    const database = await openDatabase(journal);
    new Settings(database).set("step", `${step}`);
    const files = ["", "-wal"].map((ending) => [`journal.db${ending}`, readFileSync(journal + ending)]);
    database.close();
    for (const [name, bytes] of files) writeFileSync(join(home.dir, name), bytes);
    chmodSync(journal, 0o400);

    let left = step;
    vi.mocked(renameSync).mockImplementation((...paths) => (left-- > 0 ? rename(...paths) : expect.unreachable()));
    isCut = !(await setAside(home, "read-only").catch(() => undefined));
    vi.mocked(renameSync).mockImplementation(rename);
    await bridge.restart();
    await bridge.stop();

    const [folder, ...others] = readdirSync(home.setAside).map((name) => join(home.setAside, name));
    expect(others).toEqual([]);
    for (const [name, bytes] of files) expect(readFileSync(join(folder, name)).equals(bytes), name).toBe(true);
    expect(await verifyDecisions(home)).toMatchObject({ head: { number: 1 }, problems: [] });
    const copy = await openDatabase(journal);
    expect(new Settings(copy).get("step")).toBe(`${step}`);
    copy.close();
    rmSync(home.setAside, { recursive: true });
  }
});

test("an agent's complaint about a database of its own does not set ours aside", async () => {
  const { home } = (await usedBridge()).bridge;
  const running = await live({ home }, async () => 0);
  running.log.error("A call to Codex failed", new Error("database disk image is malformed"));
  await running.stop();
  expect(setAsideNotes(home)).toEqual([]);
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

test("a delivery is told of once, and only when it is stored", async () => {
  const { bridge, journal: file } = await usedBridge();
  const database = await openDatabase(file);
  const [log, settings, store] = [new Log(bridge.home.log), new Settings(database), new RequestStore(database)];
  const journal = new Journal(database, settings, log);
  const audit = new Audit(database, settings, bridge.home.auditHead, log);
  const inbox = new Inbox(journal, store, audit, Date.now);
  const [{ action, options, status }] = store.settled(journal.head + 1, () => true).requests;
  inbox.open("next", { action, options, waitMs: 1000 }, status.answer);
  audit.flush();
  const told = [];
  inbox.subscribe((request) => told.push(request.status.delivered));

  inbox.markDelivered("next");
  journal.commitSoon(vi.fn().mockImplementationOnce(() => expect.unreachable("database or disk is full")));
  journal.flush();
  expect(told).toEqual([]);
  journal.flush();
  expect([told, store.get("next").status.delivered]).toEqual([[true], true]);
  database.close();
});
