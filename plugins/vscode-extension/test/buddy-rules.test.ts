import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { type Code, excerptOf } from "../src/buddy/excerpt.ts";
import { verdictOn } from "../src/buddy/gatekeeper.ts";
import { endpointIn, faultInKey, grantFor, OPENAI } from "../src/buddy/grant.ts";
import { isRepeat, NO_MEMORY, remember } from "../src/buddy/memory.ts";
import { MOODS, type Mood, NO_TURNS, nextMood } from "../src/buddy/mood.ts";
import { commentIn, reactionTo } from "../src/buddy/persona.ts";
import { isCapped, spend, usageToday } from "../src/buddy/usage.ts";

const SEEDED = { seed: 36, numRuns: 60 };
const roll = fc.double({ min: 0, max: 1, maxExcluded: true, noNaN: true });
const typed = (count: number) => ({ before: "let a;", after: `let a;${"x".repeat(count)}`, typedAt: 0 });

describe("the gatekeeper", () => {
  test.each([
    [2_999, 51, undefined, 0, "typing"],
    [3_000, 51, undefined, 0, "pass"],
    [3_000, 50, undefined, 0, "small"],
    [3_000, 51, -6_999, 0, "cooldown"],
    [3_000, 51, -7_000, 0, "pass"],
    [3_000, 51, undefined, 0.7999, "pass"],
    [3_000, 51, undefined, 0.8, "chance"],
  ])("at %i ms, %i characters, a request at %s and a roll of %f: %s", (now, count, last, rolled, verdict) => {
    expect(verdictOn(typed(count), last, now, () => rolled)).toBe(verdict);
  });

  test("counts deletions and rewrites, but not the text between two small edits", () => {
    const verdict = (before: string, after: string) =>
      verdictOn({ before, after, typedAt: 0 }, undefined, 3_000, () => 0);
    const long = "const a = 1;\n".repeat(500);
    expect(verdict(long, long.slice(51))).toBe("pass");
    expect(verdict("a".repeat(60), "b".repeat(60))).toBe("pass");
    expect(verdict(long, `x${long}x`)).toBe("small");
  });

  test("passes exactly when all four gates do", () => {
    const passes = fc.property(fc.nat(9_000), fc.nat(150), fc.nat(30_000), roll, (now, count, since, rolled) => {
      const isDue = now >= 3_000 && count > 50 && since >= 10_000 && rolled < 0.8;
      expect(verdictOn(typed(count), now - since, now, () => rolled) === "pass").toBe(isDue);
    });
    fc.assert(passes, SEEDED);
  });
});

describe("moods", () => {
  function moodsFor(steps: [isBroken: boolean, rolled: number][]): Mood[] {
    let turns = NO_TURNS;
    return steps.map(([isBroken, rolled]) => {
      const next = nextMood(turns, isBroken, () => rolled);
      turns = next.turns;
      return next.mood;
    });
  }

  test("the dice can open with any of the four", () => {
    expect([0, 0.25, 0.5, 0.75].map((rolled) => nextMood(NO_TURNS, true, () => rolled).mood)).toEqual(MOODS);
  });

  test("valid code is never roasted", () => {
    const never = fc.property(fc.array(fc.tuple(fc.boolean(), roll), { size: "medium" }), (steps) => {
      expect(moodsFor(steps).filter((_, index) => !steps[index]?.[0])).not.toContain("roasting");
    });
    fc.assert(never, SEEDED);
  });

  test.each([1, 2, 4])("each has a quarter when the code is broken once in %i times", (period) => {
    const quarter = fc.property(fc.array(roll, { minLength: 80, maxLength: 80 }), (rolls) => {
      const moods = moodsFor(rolls.map((rolled, index) => [index % period === period - 1, rolled]));
      for (const mood of MOODS) expect(Math.abs(moods.filter((m) => m === mood).length - 20)).toBeLessThanOrEqual(1);
    });
    fc.assert(quarter, { ...SEEDED, numRuns: 15 });
  });

  test("a long run of valid code is owed three roasts, no more", () => {
    const moods = moodsFor(Array.from({ length: 94 }, (_, index) => [index >= 90, 0]));
    expect(moods.slice(90)).toEqual(["roasting", "roasting", "roasting", "hyped"]);
  });
});

describe("memory", () => {
  test("keeps the last ten messages with no code, and knows every comment as a repeat", () => {
    const window = fc.property(fc.array(fc.string({ minLength: 1 }), { maxLength: 30, size: "max" }), (comments) => {
      const memory = comments.reduce(remember, NO_MEMORY);
      expect(memory.messages).toEqual(
        comments.slice(-5).flatMap((content) => [
          { role: "user", content: "[Code snippet: Truncated]" },
          { role: "assistant", content },
        ]),
      );
      expect(comments.every((comment) => isRepeat(memory, comment))).toBe(true);
    });
    fc.assert(window, SEEDED);
  });

  test("other capitals and emoji do not make a comment new", () => {
    const memory = remember(NO_MEMORY, "W code fr.");
    expect([isRepeat(memory, "w code, FR 🔥"), isRepeat(memory, "L code fr.")]).toEqual([true, false]);
  });
});

test("the cap holds until local midnight, when both counts start again", () => {
  const night = new Date(2026, 0, 7, 23, 59, 59).getTime();
  const capped = fc.property(fc.array(fc.nat(5_000), { minLength: 1 }), (costs) => {
    const used = costs.reduce(
      (sum, tokens) => spend(sum, night, { requests: 1, tokens }),
      usageToday(undefined, night),
    );
    expect(used.tokens).toBe(costs.reduce((sum, tokens) => sum + tokens));
    expect([isCapped(used, night, costs.length), isCapped(used, night, costs.length + 1)]).toEqual([true, false]);
    expect(usageToday(used, night + 1_000)).toMatchObject({ requests: 0, tokens: 0 });
  });
  fc.assert(capped, SEEDED);
});

describe("the excerpt", () => {
  const TOKEN = `ghp_${"Zq9".repeat(12)}`;
  const excerpt = (text: string, more: Partial<Code> = {}) =>
    excerptOf({ name: "a.ts", language: "typescript", text, offset: 0, errors: [], ...more });

  test("is at most 4,000 whole characters, around the edit", () => {
    const around = fc.property(fc.nat(1_500), fc.nat(1_500), (above, below) => {
      const head = `${`😀 ${TOKEN}\n`.repeat(above % 200)}${"😀;\n".repeat(above)}EDIT`;
      const sent = excerpt(head + "\n😀;".repeat(below), { offset: head.length });
      expect(sent.length).toBeLessThanOrEqual(4_000);
      expect(sent).toContain("EDIT");
      expect(sent).not.toMatch(/\p{Surrogate}/u);
    });
    fc.assert(around, { ...SEEDED, numRuns: 25 });
  });

  test("no part of a secret escapes where the cut falls", () => {
    for (let gap = 3_900; gap < 3_960; gap += 3) {
      const padding = "\n".repeat(gap);
      expect(excerpt(`${padding}${TOKEN}${padding}`)).not.toContain("Zq9");
      expect(excerpt(`${TOKEN}${padding}`, { offset: gap + TOKEN.length })).not.toContain("Zq9");
    }
  });

  test("the file's name and its errors are masked too", () => {
    expect(excerpt("", { name: `${TOKEN}.ts`, errors: [`${"- ".repeat(90)}'${TOKEN}'`] })).not.toContain("Zq9");
  });

  test.each([
    'const password: string = "Zq9";',
    "const apiKey = `Zq9`;",
    'const clientSecret =\n  "Zq9";',
    "'password' => 'Zq9',",
    'token    := "Zq9"',
    'var token string = "Zq9"',
    'env["API_KEY"] = "a\\"Zq9"',
    'const API_KEY: &str = "Zq9";',
    'secret = "Zq9',
    "[db]\r\npassword = Zq9\r\n",
    `key: |\n      -----BEGIN RSA PRIVATE KEY-----\n      ${"Zq9".repeat(20)}\n      Zq9=\n      -----END RSA PRIVATE KEY-----`,
  ])("%j is masked", (text) => {
    expect(excerpt(text)).not.toContain("Zq9");
  });
});

test("a grant counts only for the endpoint that it was given for", () => {
  const stored = JSON.stringify({ endpoint: OPENAI, key: "k" });
  expect(grantFor(endpointIn(" https://API.openai.com/v1/chat/completions/"), stored)?.key).toBe("k");
  for (const other of ["http://api.openai.com/v1", `${OPENAI}/x`, "https://api.openai.com.example/v1", "localhost:1"])
    expect(grantFor(endpointIn(other), stored)).toBeUndefined();
  expect(grantFor(OPENAI, "{")).toBeUndefined();
  expect(faultInKey("", OPENAI)).toContain("needs a key");
  expect(faultInKey("", "http://localhost:11434/v1")).toBeUndefined();
  expect(faultInKey("sk-…abc", OPENAI)).toContain("Copy it again");
});

test("a comment is one short line, without a model's reasoning", () => {
  expect(commentIn("<think>hm\nhm</think>\n W\u202e code\n\nfr ")).toBe("W code fr");
  expect([...commentIn("😀".repeat(999))]).toHaveLength(280);
});

test.each(["waiting", "done", "risky"] as const)("42 reactions to a %s agent all differ, and name it", (kind) => {
  const texts = Array.from({ length: 42 }, (_, count) => reactionTo({ kind, agentLabel: "Codex" }, count).text);
  expect(new Set(texts.filter((text) => text.includes("Codex"))).size).toBe(42);
});
