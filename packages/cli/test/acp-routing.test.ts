import { once } from "node:events";
import { PassThrough, Writable } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { LinePipe } from "../src/acp/line-pipe.ts";
import { Router } from "../src/acp/router.ts";

const SEEDED = { seed: 12, numRuns: 300 };
const anyId = fc.constantFrom(0, 1, "0", "1", "compa-1");
const step = fc.record({
  kind: fc.constantFrom(
    "agent asks",
    "editor asks",
    "we ask",
    "phone answers",
    "agent cancels",
    "agent replies",
    "editor replies",
  ),
  id: anyId,
  raced: fc.boolean(),
  pick: fc.nat(),
});

/** Honest peers, which reuse an id as soon as they may, and a phone that answers whenever it likes. */
function playPeers(steps) {
  const peers = { agent: { asked: new Map(), owes: [] }, editor: { asked: new Map(), owes: [] } };
  const ours = new Set();
  const races = [];
  let serial = 0;

  function deliver(to, { id, method, params, result }) {
    const { asked, owes } = peers[to];
    if (method === "$/cancel_request") {
      expect(
        owes.find((owed) => owed.id === params.requestId),
        "a cancellation names a request",
      ).toBeDefined();
      if (params.tag) expect(owes.find((owed) => owed.id === params.requestId).tag).toBe(params.tag);
    } else if (method) {
      expect(
        owes.map((owed) => owed.id),
        "an id is not used twice at once",
      ).not.toContain(id);
      owes.push({ id, tag: params.tag });
    } else {
      expect(asked.get(id), "a reply reaches its own request, once").toBe(result.tag);
      asked.delete(id);
    }
  }

  const router = new Router(deliver, {
    editorAsks: (method) => (method === "raced" ? () => {} : undefined),
    agentAsks(method, { tag }, race) {
      if (method !== "raced") return undefined;
      const entry = { tag, race, ends: 0 };
      races.push(entry);
      return () => entry.ends++;
    },
    notified() {},
  });

  function send(from, message) {
    const guarded = router.guards(from);
    const verdict = router.route(from, message);
    if (verdict !== "pass") expect(guarded, "only a line that was held is changed").toBe(true);
    if (verdict !== "drop") deliver(from === "agent" ? "editor" : "agent", verdict === "pass" ? message : verdict);
  }

  function reply(from, pick) {
    const [owed] = peers[from].owes.splice(pick % peers[from].owes.length, 1);
    if (owed) send(from, { id: owed.id, result: { tag: owed.tag } });
  }

  for (const { kind, id, raced, pick } of steps) {
    const [who, verb] = kind.split(" ");
    const tag = ++serial;
    if (verb === "replies") reply(who, pick);
    else if (verb === "asks" && !peers[who].asked.has(id)) {
      peers[who].asked.set(id, tag);
      send(who, { id, method: raced ? "raced" : "plain", params: { tag } });
    } else if (verb === "cancels" && peers.agent.asked.has(id)) {
      send(who, { method: "$/cancel_request", params: { requestId: id, tag: peers.agent.asked.get(id) } });
    } else if (who === "we") {
      ours.add(tag);
      router.askAgent("plain", { tag }, ({ result }) => expect(result.tag === tag && ours.delete(tag)).toBe(true));
    } else if (who === "phone" && races.length > 0) {
      const entry = races[pick % races.length];
      if (entry.race.answer({ tag: entry.tag })) entry.ends++;
    }
  }
  for (const side of ["agent", "editor"]) while (peers[side].owes.length > 0) reply(side, 0);
  return { unanswered: peers.agent.asked.size + peers.editor.asked.size + ours.size, races, router };
}

test("every request gets exactly its own reply, and every race ends once", () => {
  fc.assert(
    fc.property(fc.array(step, { maxLength: 80, size: "max" }), (steps) => {
      const { unanswered, races, router } = playPeers(steps);
      expect(unanswered).toBe(0);
      expect(races.filter(({ ends }) => ends !== 1)).toEqual([]);
      expect([router.guards("agent"), router.guards("editor")]).toEqual([false, false]);
    }),
    SEEDED,
  );
});

async function newPipe(reader) {
  const source = new PassThrough();
  const chunks = [];
  const sink = new Writable({ write: (chunk, _encoding, done) => done(null, chunks.push(chunk)) });
  const pipe = new LinePipe(source, sink, reader);
  await once(source, "resume");
  return { source, pipe, written: () => Buffer.concat(chunks) };
}

test("any bytes pass unchanged, however they are cut, and our own lines split none of theirs", async () => {
  const bytes = fc.array(fc.oneof(fc.constantFrom(10, 13), fc.integer({ min: 0x80, max: 0xff })), { minLength: 1 });
  const pieces = fc.array(fc.record({ bytes, guarded: fc.boolean(), add: fc.boolean() }));
  const property = fc.asyncProperty(pieces, async (given) => {
    let guarded = false;
    let linesRead = 0;
    const { source, pipe, written } = await newPipe({ guards: () => guarded, read: () => (++linesRead ? "pass" : "") });
    const all = [...given, { bytes: [10] }];
    for (const piece of all) {
      guarded = piece.guarded;
      source.write(Buffer.from(piece.bytes));
      if (piece.add) pipe.add({});
    }
    const sent = Buffer.from(all.flatMap((piece) => piece.bytes))
      .toString("latin1")
      .split("\n");
    const lines = written().toString("latin1").split("\n");
    expect(lines.filter((line) => line !== "{}")).toEqual(sent);
    expect([lines.length - sent.length, linesRead]).toEqual([given.filter(({ add }) => add).length, sent.length - 1]);
  });
  await fc.assert(property, SEEDED);
});

test("half a line is passed on at once, and a guarded one at the end of the input", async () => {
  let guarded = false;
  const { source, written } = await newPipe({ guards: () => guarded, read: JSON.parse });
  source.write("Enter the code: ");
  expect(String(written())).toBe("Enter the code: ");
  guarded = true;
  await once(source.end("\nno newline"), "end");
  expect(String(written())).toBe("Enter the code: \nno newline");
});

test("a line past the limit passes unread, and the next is read again", async () => {
  const read = [];
  const { source, written } = await newPipe({ guards: () => true, read: (line) => read.push(line) && "pass" });
  const mebibyte = Buffer.alloc(1024 * 1024, "x");
  for (let count = 0; count < 66; count++) source.write(mebibyte);
  await once(source.end("\nnext\n"), "end");
  expect([written().length, read]).toEqual([66 * mebibyte.length + 6, ["next\n"]]);
});

test("a reader that is slow holds up the writer", async () => {
  const [source, sink] = [new PassThrough(), new PassThrough()];
  new LinePipe(source, sink, { guards: () => false, read: () => "pass" });
  const line = `${"x".repeat(999)}\n`;
  for (let count = 0; count < 1000; count++) source.write(line);
  await new Promise(setImmediate);
  expect(sink.writableLength + sink.readableLength).toBeLessThan(200_000);
  source.end().on("end", () => sink.end());
  expect((await sink.toArray()).join("")).toBe(line.repeat(1000));
});
