import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { runCommand, startCodeServer } from "../e2e/editor/code-server.ts";
import { TARGETS } from "../plugins/vscode-extension/scripts/binaries.ts";
import { percentile, type Row } from "./measure.ts";
import { type Rig, stop } from "./rig.ts";

const ROOT = join(import.meta.dirname, "..");
const WINDOWS = 5;

/** Activation is the editor's own figure, from "Show Running Extensions": the median of several windows. */
export async function extensionRows(rig: Rig): Promise<Row[]> {
  execFileSync("npm", ["run", "vsix", "--", "all"], { cwd: ROOT, stdio: "ignore" });
  const sizes = TARGETS.map((target) => statSync(join(ROOT, `dist/code-compa-${target}.vsix`)).size / 1e6);
  const bridge = await rig.startBridge();
  const editor = await startCodeServer(rig.env);
  const times: number[] = [];
  try {
    while (times.length < WINDOWS) {
      const page = await editor.open(rig.prefix);
      await runCommand(page, "Developer: Show Running Extensions");
      const shown = await page.locator(".extension", { hasText: "Code Compa" }).locator(".activation-time").innerText();
      times.push(Number(/\d+/.exec(shown)?.[0]));
      await page.goto("about:blank");
    }
  } finally {
    await editor.close();
    await stop(bridge);
  }
  return [
    { name: "extension, activation", unit: "ms", ours: percentile(times, 0.5), budget: 50 },
    { name: "extension, largest package", unit: "MB", ours: Math.max(...sizes), budget: 15 },
  ];
}
