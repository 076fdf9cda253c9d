import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ownerClient } from "@compa/client/node";
import { ChangeRange, ReviewService } from "@compa/proto/review";
import { compare, type Row, timed } from "./measure.ts";
import type { Rig } from "./rig.ts";

const RUNS = 21;
const SCREEN_LINES = 200;

/**
 * From a device's call for the branch's changes until it has the first page of the diff. The file is changed anew for
 * each run, so that nothing comes from a cache.
 */
export async function diffRow(rig: Pick<Rig, "folder" | "home" | "env" | "allowEverything">): Promise<Row> {
  const device = await rig.allowEverything();
  const { listChanges, readDiff } = ReviewService.method;

  /** Every other line is changed, which makes three lines of diff for every two of the file. */
  async function sampler(diffLines: number): Promise<() => Promise<number>> {
    const workspace = join(rig.folder, `diff-${diffLines}`);
    let version = 0;
    const write = (): void => {
      const line = (_: unknown, at: number): string => `export const value${at} = compute(${at % 2 ? 0 : version});\n`;
      writeFileSync(join(workspace, "values.ts"), Array.from({ length: Math.ceil(diffLines / 1.5) }, line).join(""));
      version++;
    };
    const git = (...args: string[]) => execFileSync("git", args, { cwd: workspace, env: rig.env });
    mkdirSync(workspace);
    write();
    git("init", "-q");
    git("add", "-A");
    git("-c", "user.name=Bench", "-c", "user.email=bench@example.com", "commit", "-qm", "Values");
    await ownerClient(rig.home).workspaces.addRoot({ folder: workspace });
    return () => {
      write();
      return timed(async () => {
        const { listing, files } = await device.call(listChanges, { workspace, range: ChangeRange.BRANCH }, "bulk");
        const { parts } = await device.call(readDiff, { listing, fileId: files[0]?.id }, "bulk");
        if (parts[0]?.hunk?.lines.length !== SCREEN_LINES) throw new Error("The first page is not a full screen.");
      });
    };
  }
  const at = await compare(await sampler(20_000), await sampler(200), RUNS);
  device.close();
  return { name: "diff", unit: "ms", ...at(0.5), budget: 2 };
}
