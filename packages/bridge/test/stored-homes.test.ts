// Each release stored a home, and what it read back from it. Every later one must read the same.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { version } from "../../../package.json";
import { onOwnComputer, run } from "./stored/computer.ts";

const STORED = join(import.meta.dirname, "stored");
const COMPA = join(import.meta.dirname, "../../../dist/compa.cjs");
const RELEASES = readdirSync(STORED).flatMap((name) => /^home-(.+)\.tgz$/.exec(name)?.[1] ?? []);

test("this release has stored a home", () => {
  expect(RELEASES, `Run "npm run store-home -- ${version}".`).toContain(version);
});

test.concurrent.for(RELEASES)(
  "S17: the home of %s opens whole, with its pairings, rules and history, and its last turn can be undone",
  async (release, { expect, onTestFinished }) => {
    const folder = mkdtempSync(join(tmpdir(), "compa-stored-"));
    onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
    await run("tar", ["-xzf", join(STORED, `home-${release}.tgz`), "-C", folder]);
    const seen = JSON.parse(await onOwnComputer(folder, "open.ts", COMPA));
    expect(seen).toMatchObject(JSON.parse(readFileSync(join(STORED, `home-${release}.json`), "utf8")));
    // What was put in, so that a release cannot store its own loss as the right answer.
    expect(seen).toMatchObject({
      link: "online",
      devices: [{ name: "Pixel", terminal: true }, { name: "Teammate" }],
      subscriptions: [{ deviceName: "Pixel", quietHours: { start: 1320 } }],
      decisions: { length: 3 },
      verified: { decisions: 3 },
      rules: { autopilot: true, rules: [{ pattern: "*.pem" }, { pattern: "make test *" }] },
      settings: { "retention-days": "90" },
      worktrees: { length: 1 },
      errors: [],
      ...(release !== "0.2.0" && { pictures: [{ mediaType: "image/png" }], codraRemembers: { length: 3 } }),
    });
    expect(seen.undone).toEqual({ "notes.txt": "Not in git\n", "price.js": "export const price = 1;\n" });
  },
);
