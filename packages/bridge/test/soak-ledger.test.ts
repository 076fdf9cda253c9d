import { expect, test } from "vitest";
import { Ledger } from "../../../soak/ledger.ts";

const ALLOW = { option: "allow", note: "", by: "Pixel" };
const DENY = { option: "deny", note: "tap-1", by: "iPhone" };

/** Two phones race and the first wins, but for `changes`. */
function check({ audit = [ALLOW], ...changes }) {
  const ledger = new Ledger();
  ledger.isSound = true;
  const seen = { accepted: true, cards: new Set(["a"]), taps: [ALLOW, DENY], wins: [ALLOW], told: [ALLOW] };
  const account = Object.assign(ledger.open(), { ...seen, received: { option: "allow" }, ...changes });
  ledger.close(account, account.received);
  const decisions = audit.map((decision) => ({ command: account.command, ...decision }));
  ledger.check(ledger.closed(), decisions);
}

const UNSEEN = { accepted: false, cards: new Set(), taps: [], wins: [], told: [], received: undefined, audit: [] };

test("the soak's ledger passes a race with one winner, and a request that found no bridge", () => {
  expect(() => check({})).not.toThrow();
  expect(() => check({ ...UNSEEN, mayBeRefused: true })).not.toThrow();
});

test.each([
  ["Lost: the answer is not in the audit", { audit: [] }],
  ["Lost: the answer is not in the audit", { audit: [{ option: "" }] }],
  ["Lost: the asker got no answer", { received: undefined }],
  ["Lost: a sound bridge did not take the request", UNSEEN],
  ["Doubled: one request made two cards", { cards: new Set(["a", "b"]) }],
  ["Doubled: one request settled twice", { audit: [ALLOW, ALLOW] }],
  ["Doubled: one request settled twice", { wins: [ALLOW, DENY] }],
  ["Doubled: the answers differ", { received: DENY }],
  ["Doubled: the answers differ", { audit: [DENY] }],
  ["Invented: nobody gave this answer", { taps: [DENY] }],
  ["Invented: nobody gave this answer", { audit: [{ ...ALLOW, by: "A rule" }] }],
  ["Invented: an answer counted after its time", { overdue: true }],
  ["Invented: nobody asked ls", { audit: [ALLOW, { ...ALLOW, command: "ls" }] }],
])("it finds %s (%#)", (verdict, changes) => {
  expect(() => check(changes)).toThrow(verdict);
});
