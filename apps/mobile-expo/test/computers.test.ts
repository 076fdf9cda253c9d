import { create } from "@bufbuild/protobuf";
import type { Pairing } from "@compa/client";
import { type Request, RequestSchema } from "@compa/proto/request";
import fc from "fast-check";
import { type Card, mergeCards } from "../src/state/one-inbox.ts";
import { Saved } from "../src/state/saved.ts";

const request = (id: string, createdAt = 0): Request => create(RequestSchema, { id, createdAt });
const names = (cards: Card<string>[]): string[] => cards.map((card) => `${card.app}${card.request.id}`);

test("whatever the computers report, cards keep their order and new ones go last", () => {
  const report = fc.tuple(fc.constantFrom("a", "b", "c"), fc.uniqueArray(fc.nat(5).map(String)));
  fc.assert(
    fc.property(fc.array(report), (reports) => {
      let cards: Card<string>[] = [];
      for (const [app, ids] of reports) {
        const reported = ids.map((id) => app + id);
        const kept = names(cards).filter((name) => !name.startsWith(app) || reported.includes(name));
        cards = mergeCards(
          cards,
          app,
          ids.map((id) => request(id)),
        );
        expect(names(cards)).toEqual([...kept, ...reported.filter((name) => !kept.includes(name))]);
      }
    }),
    { seed: 5 },
  );
});

test("the first cards of two computers are put in order of age", () => {
  const first = mergeCards([], "a", [request("1", 10), request("2", 30)]);
  expect(names(mergeCards(first, "b", [request("1", 20), request("2", 40)], true))).toEqual(["a1", "b1", "a2", "b2"]);
});

const pairingOf = (letter: string): Pairing => ({
  bridgeKey: letter.repeat(43),
  computer: letter,
  secretKey: "s".repeat(43),
  addresses: ["http://192.168.1.20:8765"],
});

function savedIn(stored: Map<string, string>, refuses = (_key: string): boolean => false): Saved {
  const write = async (key: string, value: string | null): Promise<void> => {
    if (refuses(key) || (value?.length ?? 0) > 2048) throw new Error("Refused.");
    if (value === null) stored.delete(key);
    else stored.set(key, value);
  };
  return new Saved({ read: (key) => stored.get(key) ?? null, write }, () => {});
}

test("the pairing and unsent messages of release 0.1.0 are kept, even if moving them fails half-way", async () => {
  const old = pairingOf("a");
  const unsent = { key: "k", bridgeKey: old.bridgeKey, session: "s", text: "Now commit" };
  const stored = new Map([
    ["compa.pairing", JSON.stringify(old)],
    ["compa.outbox", JSON.stringify([unsent])],
  ]);
  await savedIn(stored, (key) => key === "compa.computers").migrate();
  const saved = savedIn(stored);
  expect(saved.pairings()).toEqual([old]);
  await saved.migrate();
  await saved.savePairing(pairingOf("b"));
  expect(stored.has("compa.pairing")).toBe(false);
  expect(saved.pairings()).toEqual([old, pairingOf("b")]);
  await saved.forgetPairing(pairingOf("b").bridgeKey);
  expect([saved.pairings(), saved.outbox(old.bridgeKey)]).toEqual([[old], [{ ...unsent, files: [], photos: [] }]]);
});

test("many computers, and one with many addresses, fit a secure store", async () => {
  const saved = savedIn(new Map());
  const addresses = Array.from({ length: 200 }, (_, index) => `http://10.0.0.${index}:8765`);
  for (const letter of "abcdefghijklmnopqrstuvwxyz") await saved.savePairing({ ...pairingOf(letter), addresses });
  expect(saved.pairings().map((pairing) => pairing.addresses[0])).toEqual(Array(26).fill(addresses[0]));
});
