import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { ownerClient } from "@compa/client/node";
import { WorkspaceService } from "@compa/proto/workspace";
import { rgPath } from "@vscode/ripgrep";
import { compare, type Row, timed } from "./measure.ts";
import type { Rig } from "./rig.ts";

const RUNS = 15;
/** In 11 of the files, so that the first page is never full and every file must be read. */
const QUERY = "value = 4999";
const HITS = 11;

/** From a device's call until it has the hits, in the checkpoint row's 50,000 files. */
export async function searchRow(rig: Rig, workspace: string): Promise<Row> {
  await ownerClient(rig.home).workspaces.addRoot({ folder: workspace });
  const device = await rig.allowEverything();
  async function search(): Promise<void> {
    const { hits } = await device.call(WorkspaceService.method.searchFiles, { workspace, query: QUERY }, "bulk");
    if (hits.length !== HITS) throw new Error(`The search found ${hits.length} lines.`);
  }
  const rg = () => promisify(execFile)(rgPath, ["-n", QUERY, "."], { cwd: workspace, env: rig.env });
  await search();
  const at = await compare(
    () => timed(search),
    () => timed(rg),
    RUNS,
  );
  device.close();
  return { name: "search", unit: "ms", ...at(0.5), budget: 1.5 };
}
