import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { INVARIANTS } from "./simulation/ledger.ts";
import { report, simulate, simulateMany } from "./simulation/simulate.ts";

const SEEDS = 40;

test("every invariant holds under crashes, lost, doubled and late messages, and clock jumps", async () => {
  const { total, breach } = await simulateMany(1, SEEDS);
  expect(breach && report(breach)).toBeUndefined();
  for (const [outcome, times] of Object.entries(total)) expect(times, outcome).toBeGreaterThan(10);
});

test("a seed gives the same run each time", async () => {
  expect(await simulate(7)).toEqual(await simulate(7));
});

/** The simulation, built over a source in which one line is changed. */
async function withBug(file, from, to) {
  const folder = mkdtempSync(join(import.meta.dirname, "../../../node_modules/.planted-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const target = join(import.meta.dirname, "../src", file);
  const source = readFileSync(target, "utf8");
  expect(source).toContain(from);
  const load = ({ path }) => (path === target ? { contents: source.replace(from, to), loader: "ts" } : undefined);
  const outfile = join(folder, "simulate.cjs");
  await build({
    ...{ entryPoints: [join(import.meta.dirname, "simulation/simulate.ts")], outfile, bundle: true, platform: "node" },
    external: ["@photostructure/sqlite"],
    plugins: [{ name: "plant", setup: (bundler) => bundler.onLoad({ filter: /[\\/]inbox[\\/]/ }, load) }],
  });
  return createRequire(import.meta.url)(outfile);
}

test.each([
  {
    bug: "an answer to another card counts",
    breaks: INVARIANTS.answered,
    edit: ["inbox/request.ts", 'if (digest !== request.digest) return { kind: "stale" };', ""],
  },
  {
    bug: "a second answer replaces the first",
    breaks: INVARIANTS.once,
    edit: ["inbox/request.ts", "if (request.status?.state !== State.PENDING) {", "if (!request.status) {"],
  },
  {
    bug: "an answer is acknowledged before it is committed",
    breaks: INVARIANTS.survives,
    edit: ["inbox/inbox.ts", "this.#journal.commit((append) => {", "this.#journal.commitSoon((append) => {"],
  },
  {
    bug: "a resumed feed skips what was missed",
    breaks: INVARIANTS.same,
    edit: ["inbox/feed.ts", "? Number(digits) : undefined", "? this.#journal.head : undefined"],
  },
])("it finds the planted bug that $bug", async ({ breaks, edit }) => {
  const { breach } = await (await withBug(...edit)).simulateMany(1, SEEDS);
  expect(breach?.invariant).toBe(breaks);
  expect(report(breach)).toContain(`npm run simulate -- 1 ${breach.seed}`);
});
