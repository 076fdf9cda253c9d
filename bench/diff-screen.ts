import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ownerClient } from "@compa/client/node";
import { chromium } from "playwright-core";
import { compare, type Row } from "./measure.ts";
import type { Rig } from "./rig.ts";

const RUNS = 9;
const WARM_UP = 2;

/** Runs in the page: opens an address, and resolves once coloured code has been painted down to the screen's foot. */
const OPEN = `async (address) => {
  const frame = () => new Promise(requestAnimationFrame);
  const go = (to) => (history.pushState(null, "", to), dispatchEvent(new Event("popstate")));
  const lines = () => [...document.querySelectorAll('[aria-label^="Comment on"]')];
  go("?");
  while (lines().length > 0) await frame();
  const start = performance.now();
  go(address);
  const filled = (last) => last?.getBoundingClientRect().bottom > innerHeight && last.parentNode.querySelector("[style*=color]");
  while (!filled(lines().at(-1))) await frame();
  await frame();
  return performance.now() - start;
}`;

/** In Chromium at a phone's size, from opening a diff that the bridge has never listed until its first screen is painted. */
export async function diffScreenRow(rig: Rig): Promise<Row> {
  const root = join(rig.folder, "diff-screens");
  mkdirSync(root);
  await ownerClient(rig.home).workspaces.addRoot({ folder: root });
  let made = 0;
  function changedRepository(lines: number): string {
    const workspace = join(root, `${made++}`);
    const git = (...args: string[]) => execFileSync("git", args, { cwd: workspace, env: rig.env, stdio: "pipe" });
    // Every other line changes, so three lines of the diff come of each two of the file.
    const write = (rate: number): void => {
      const line = (_: unknown, n: number): string => `export const price${n} = total(${n}, ${n % 2 ? rate : 0});\n`;
      writeFileSync(join(workspace, "prices.ts"), Array.from({ length: Math.ceil(lines / 1.5) }, line).join(""));
    };
    mkdirSync(workspace);
    write(20);
    git("init");
    git("add", ".");
    git("-c", "user.name=Bench", "-c", "user.email=bench@example.com", "commit", "-m", "Start");
    write(21);
    return workspace;
  }
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
  const browser = await chromium.launch({ executablePath, args, env: { ...rig.env } });
  try {
    const page = await browser.newPage({ viewport: { width: 390, height: 844 } });
    await page.goto(rig.offer("127.0.0.1"));
    await page.getByText("Connected", { exact: true }).waitFor();
    const firstScreen = (lines: number) => (): Promise<number> => {
      const query = new URLSearchParams({ screen: "diff", workspace: changedRepository(lines), path: "prices.ts" });
      return page.evaluate(`(${OPEN})(${JSON.stringify(`?${query}`)})`);
    };
    await compare(firstScreen(20_000), firstScreen(200), WARM_UP);
    const at = await compare(firstScreen(20_000), firstScreen(200), RUNS);
    return { name: "diff, in Chromium", unit: "ms", ...at(0.5), budget: 2 };
  } finally {
    await browser.close();
  }
}
