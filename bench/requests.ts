import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { join } from "node:path";
import { callUntilAnswered, newAskKey } from "@compa/local/socket/call";
import { compare, type Row, timed } from "./measure.ts";
import { post, type Rig, type Server } from "./rig.ts";

const PAYLOADS = join(import.meta.dirname, "../packages/bridge/test/payloads/claude-code");
const CAPTURED = JSON.parse(readFileSync(join(PAYLOADS, "permission-request-bash.json"), "utf8"));
const ALLOWED = '"behavior":"allow"';

const payloads = new WeakMap<Rig, string>();

/** Its workspace is a real repository. In one that does not exist, the bridge would skip the checkpoint's work. */
function payloadFor(rig: Rig): string {
  const known = payloads.get(rig);
  if (known) return known;
  const cwd = join(rig.folder, "asking");
  execFileSync("git", ["init", "--quiet", cwd], { env: rig.env });
  writeFileSync(join(cwd, "README.md"), "A shop\n");
  const payload = JSON.stringify({ ...CAPTURED, cwd });
  payloads.set(rig, payload);
  return payload;
}

/** What a hook does, less starting a process. Each call stores three entries: opened, answered, delivered. */
export async function askOnce(rig: Rig): Promise<void> {
  const { home } = rig;
  const input = { key: newAskKey(), agent: "claude-code", payload: payloadFor(rig), startedAt: Date.now() };
  const call = { home, tokenFile: home.askToken, method: "AskService/Hook", input, timeoutMs: 9000 };
  const last = await callUntilAnswered<{ output: string }>(call);
  if (!last?.output.includes(ALLOWED)) throw new Error("The request was not allowed.");
}

/** The output is checked, so that a hook which fails early is not taken for a fast one. */
export async function hookRow(rig: Rig, bridgeRuns: boolean): Promise<Row> {
  const run = async (program: string, ...args: string[]): Promise<string> => {
    const child = spawn(program, args, { env: rig.env });
    child.stdin.on("error", () => {}).end(payloadFor(rig));
    const [chunks] = await Promise.all([child.stdout.toArray(), once(child, "exit")]);
    return chunks.join("");
  };
  const hook = async (): Promise<void> => {
    const output = await run(join(rig.home.bin, "compa-hook"), "claude-code");
    if (output.includes(ALLOWED) !== bridgeRuns) throw new Error(`The hook printed "${output}".`);
  };
  const at = await compare(
    () => timed(hook),
    () => timed(() => run(process.execPath, "-e", "0")),
    60,
  );
  return { name: `hook, ${bridgeRuns ? "answered" : "no bridge"}`, unit: "ms", ...at(0.5), budget: 1.8 };
}

/** Returns what times one round trip through the floor's server. */
export async function floorTrips(rig: Rig, floor: Server): Promise<() => Promise<number>> {
  const tcp = { host: "127.0.0.1", port: floor.port, agent: new Agent({ keepAlive: true }) };
  const [feed] = await once(request({ ...tcp, path: "/feed", method: "POST" }).end(), "response");
  feed.on("data", () => post({ ...tcp, path: "/answer" }, '{"optionId":"allow"}'));
  // It ends with the floor's process.
  feed.on("error", () => {});
  return () => timed(() => post({ socketPath: rig.floorSocket, path: "/ask", agent: false }, payloadFor(rig)));
}

export async function roundTripRows(rig: Rig, floor: Server): Promise<Row[]> {
  const ours = () => timed(() => askOnce(rig));
  const bare = await floorTrips(rig, floor);
  await compare(ours, bare, 100, 50);
  const at = await compare(ours, bare, 500, 50);
  return [
    { name: "round trip, p50", unit: "ms", ...at(0.5), budget: 3 },
    { name: "round trip, p95", unit: "ms", ...at(0.95), budget: 3 },
  ];
}
