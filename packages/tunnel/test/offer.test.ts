import fc from "fast-check";
import { expect, test } from "vitest";
import { mutatedBytes } from "../../../fuzz/mutate.ts";
import { formatOffer, parseOffer } from "../src/offer.ts";
import { SEEDED } from "./peers.ts";

const bytes = (length: number) => fc.uint8Array({ minLength: length, maxLength: length });
const address = fc
  .tuple(
    fc.oneof(fc.ipV4(), fc.domain({ size: "xsmall" }), fc.constant("[fd00::1]")),
    fc.integer({ min: 1, max: 65535 }),
  )
  .map(([host, port]) => `http://${host}:${port}`);
const offers = fc.record({
  bridgeKey: bytes(32).map((key) => Buffer.from(key).toString("base64url")),
  secret: bytes(16),
  addresses: fc.array(address, { minLength: 1, maxLength: 4 }),
});
const [sample] = fc.sample(offers, SEEDED);

test("an offer comes back from its link, its fragment, or a link wrapped by a terminal", () => {
  fc.assert(
    fc.property(offers, (offer) => {
      const url = formatOffer(offer);
      expect(url.startsWith(`${offer.addresses[0]}/#`)).toBe(true);
      for (const text of [url, new URL(url).hash, ` ${url.slice(0, -9)}\r\n${url.slice(-9)}\n`]) {
        expect(parseOffer(text)).toEqual({ ...offer });
      }
    }),
    SEEDED,
  );
});

test("an offer with a relay opens the relay's page or another, needs no other address, and stays small", () => {
  const relay = fc.constantFrom("https://relay.example.com", "http://10.0.0.1:81", "https://example.com/compa");
  fc.assert(
    fc.property(offers, relay, fc.nat(2), (plain, relay, count) => {
      const offer = { ...plain, addresses: plain.addresses.slice(0, count), relay };
      expect(formatOffer(offer).split("/#")[0]).toBe(relay);
      expect(parseOffer(formatOffer(offer, "https://me.example/app"))).toEqual(offer);
      expect(() => parseOffer(formatOffer(offer).slice(0, -4))).toThrow("compa pair");
    }),
    SEEDED,
  );
  const usual = { ...sample, addresses: ["http://192.168.1.20:8765"], relay: "https://relay.example.com" };
  // What a QR code of 41 modules holds.
  expect(formatOffer(usual).length).toBeLessThanOrEqual(134);
  expect(() => parseOffer(formatOffer({ ...usual, relay: "javascript:alert(1)" }))).toThrow("compa pair");
});

test("a link that was cut short is refused with the next step", () => {
  fc.assert(
    fc.property(offers, fc.integer({ min: 1, max: 70 }), (offer, missing) => {
      expect(() => parseOffer(formatOffer(offer).slice(0, -missing))).toThrow("compa pair");
    }),
    SEEDED,
  );
});

test("any other text is refused with the next step", () => {
  const fragments = fc
    .uint8Array({ maxLength: 90 })
    .map((data) => `#${Buffer.from([1, ...data]).toString("base64url")}`);
  fc.assert(
    fc.property(fc.oneof(fc.string({ unit: "binary" }), fc.webUrl({ withFragments: true }), fragments), (text) => {
      expect(() => parseOffer(text)).toThrow(/compa pair|Update this app/);
    }),
    SEEDED,
  );
});

test("a mutated offer is refused with the next step, or has only web addresses and comes back as it is", () => {
  const relay = fc.constantFrom(undefined, "https://relay.example.com:8443/a", "http://10.0.0.1:81");
  const real = fc.tuple(offers, relay).map(([offer, relay]) => formatOffer({ ...offer, relay }).split("#")[1]);
  const property = fc.property(mutatedBytes(real.map((text) => Buffer.from(text, "base64url"))), (bytes) => {
    let offer: ReturnType<typeof parseOffer>;
    try {
      offer = parseOffer(Buffer.from(bytes).toString("base64url"));
    } catch (error) {
      return void expect(error.message).toMatch(/compa pair|Update this app/);
    }
    for (const url of [...offer.addresses, offer.relay ?? []].flat()) expect(url).toMatch(/^https?:\/\/[^\s@?#\\]+$/i);
    expect(parseOffer(formatOffer(offer))).toEqual(offer);
  });
  fc.assert(property, { ...SEEDED, numRuns: SEEDED.numRuns * 3 });
});

test("an address that is not a bare web origin is refused", () => {
  for (const bad of ["javascript:alert(1)", "http://desk/path", "http://user@desk", "file://desk"]) {
    expect(() => parseOffer(formatOffer({ ...sample, addresses: [bad] }))).toThrow("compa pair");
  }
});

test("S17: an offer in a later format asks for an update", () => {
  const fragment = Buffer.from(new URL(formatOffer(sample)).hash.slice(1), "base64url").with(0, 3);
  expect(() => parseOffer(Buffer.from(fragment).toString("base64url"))).toThrow("Update this app");
});
