import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import type { Runtime } from "@compa/client";
import { nodeRuntime } from "@compa/client/node-runtime";
import { OpenResponseSchema, SendRequestSchema } from "@compa/proto/tunnel";
import { encodeEnvelope } from "@connectrpc/connect/protocol";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openPhone, pairPhone } from "./devices-rig.ts";
import { startTestBridge } from "./harness.ts";
import { addRelay } from "./routes-rig.ts";

const TRICKS = ["replay", "repeat", "alter", "cut", "drop", "swap", "cross", "reflect"] as const;
const ROUNDS = 6;
const TRICKS_A_ROUND = 2;

type Direction = "up" | "down";

/**
 * A relay's every power over the frames of two phones: it stands between them and a real relay, and plays the tricks
 * that it is given on the next frames that pass. Without any, it forwards.
 */
function misbehavingRelay(seed: number) {
  const dice = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 1000 });
  const roll = (sides: number): number => (dice.pop() ?? 0) % sides;
  const seen: { link: object; direction: Direction; record: Uint8Array }[] = [];
  const planned: string[] = [];
  const held = new Map<object, Uint8Array>();

  function pass(link: object, direction: Direction, record: Uint8Array): Uint8Array[] {
    const pick = (among: (earlier: (typeof seen)[number]) => boolean): Uint8Array[] => {
      const choices = seen.filter(among);
      return choices.length > 0 ? [choices[roll(choices.length)].record] : [];
    };
    const late = held.get(link);
    held.delete(link);
    const tricks = {
      replay: () => [...pick((earlier) => earlier.direction === direction), record],
      repeat: () => [record, record],
      alter: () => [
        record.map((byte, index) => (index === dice.length % record.length ? byte ^ (1 << roll(8)) : byte)),
      ],
      cut: () => [record.subarray(0, roll(record.length))],
      drop: () => [],
      swap: () => held.set(link, record) && [],
      cross: () => pick((earlier) => earlier.link !== link && earlier.direction === direction),
      reflect: () => pick((earlier) => earlier.direction !== direction),
    };
    const trick = planned.length > 0 && roll(2) === 0 ? planned.pop() : undefined;
    const passed = trick ? tricks[trick]() : [record];
    seen.push({ link, direction, record });
    return late ? [...passed, late] : passed;
  }

  const links = new Map<string, object>();
  const post: Runtime["post"] = (posting) => {
    if (!posting.chunk) {
      const send = fromBinary(SendRequestSchema, posting.body);
      send.records = send.records.flatMap((record) => pass(links.get(send.linkId), "up", record));
      return nodeRuntime.post({ ...posting, body: toBinary(SendRequestSchema, send) });
    }
    const [down, up] = [{}, {}];
    let unread = Buffer.alloc(0);
    const chunk = (bytes: Uint8Array): void => {
      unread = Buffer.concat([unread, bytes]);
      while (unread.length >= 5 && unread[0] === 0 && unread.length >= 5 + unread.readUInt32BE(1)) {
        const { linkId, record } = fromBinary(OpenResponseSchema, unread.subarray(5, 5 + unread.readUInt32BE(1)));
        unread = unread.subarray(5 + unread.readUInt32BE(1));
        if (linkId) links.set(linkId, up);
        for (const passed of pass(down, "down", record)) {
          const message = create(OpenResponseSchema, { linkId, record: passed });
          posting.chunk(encodeEnvelope(0, toBinary(OpenResponseSchema, message)));
        }
      }
    };
    return nodeRuntime.post({ ...posting, chunk });
  };
  return { runtime: { ...nodeRuntime, post }, planned };
}

test.for([1, 2])(
  "a relay that replays, alters, swaps or cuts frames causes no wrong answer (seed %i)",
  { timeout: 90_000 },
  async (seed) => {
    const bridge = await startTestBridge();
    const paired = [await pairPhone(bridge, { name: "Ada" }), await pairPhone(bridge, { name: "Bob" })];
    for (const { connection } of paired) connection.close();
    const relay = await addRelay(bridge);
    const { runtime, planned } = misbehavingRelay(seed);
    const phones = paired.map(({ pairing }) => openPhone({ ...pairing, addresses: [], relay: relay.url }, runtime));
    // As a person would, who looks at the phone again when nothing happens. It spares the test 20 s of silence.
    const looking = setInterval(() => phones.map(({ connection }) => connection.wake()), 50);
    try {
      for (const phone of phones) await phone.becomes("online");
      const untouched = await bridge.ask("echo never answered");
      const commands = new Map([[untouched.request.id, untouched.request.digest]]);
      for (let round = 0; round < ROUNDS; round++) {
        const first = (seed + round) * TRICKS_A_ROUND;
        planned.push(...Array.from({ length: TRICKS_A_ROUND }, (_, index) => TRICKS[(first + index) % TRICKS.length]));
        const turns = [0, 1].map(async (who) => {
          const optionId = (round + who) % 2 ? "allow" : "deny";
          const { request, settled } = await bridge.ask(`echo ${round} ${who}`);
          commands.set(request.id, request.digest);
          const { inbox } = await phones[who].shows(request);
          const shown = inbox.pending.find(({ id }) => id === request.id);
          await expect
            .poll(() => phones[who].connection.answer(shown, { optionId }), { timeout: 60_000 })
            .toBeDefined();
          expect((await settled).answer).toMatchObject({ optionId, by: { name: ["Ada", "Bob"][who] } });
        });
        await Promise.all(turns);
      }
      await expect.poll(() => planned, { timeout: 60_000 }).toEqual([]);
      for (const phone of phones) {
        const { inbox } = await phone.until((view) => view.inbox.settled.length === 2 * ROUNDS);
        expect(inbox.pending.map(({ id }) => id)).toEqual([untouched.request.id]);
        const everShown = phone.views.flatMap((view) => view.inbox.pending);
        expect(everShown.filter(({ id, digest }) => commands.get(id) !== digest)).toEqual([]);
      }
      expect(phones.flatMap((phone) => phone.states())).toContain("connecting");
      expect((await bridge.pending()).map(({ id }) => id)).toEqual([untouched.request.id]);
    } finally {
      clearInterval(looking);
    }
  },
);
