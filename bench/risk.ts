import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { build } from "esbuild";
import { percentile, type Row } from "./measure.ts";
import type { Rig } from "./rig.ts";

/** The rating is bundled, as it is in the package. Under tsx it would also pay for naming each closure that it makes. */
export async function riskRow(rig: Rig): Promise<Row> {
  const outfile = join(rig.folder, "risk-timing.mjs");
  const entryPoints = [join(import.meta.dirname, "risk-timing.ts")];
  await build({ entryPoints, outfile, bundle: true, platform: "node", format: "esm", mainFields: ["module", "main"] });
  const printed = execFileSync(process.execPath, [outfile, join(import.meta.dirname, "..")], { encoding: "utf8" });
  return { name: "risk, p99", unit: "ms", ours: percentile(JSON.parse(printed), 0.99), budget: 2 };
}
