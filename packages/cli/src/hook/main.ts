import { HOOK_ENVIRONMENT } from "@compa/bridge/hook-environment";
import { findHome } from "@compa/local/home";
import { MARK_VARIABLE } from "@compa/local/processes/mark";
import { callHook, newAskKey, Refusal } from "@compa/local/socket/call";
import { fitPayload } from "@compa/local/socket/fit-payload";

// Whatever goes wrong, a hook prints nothing and exits 0: to an agent, any other exit is an error or a denial.
// The exception is an action that the guard holds, for which the bridge names what to print.

/** A bridge that is stuck must not hold up the agent's tools for longer than this. */
const FIRST_CONTACT_MS = 3000;
const MAX_PAYLOAD_BYTES = 256 * 1024 * 1024;

async function readPayload(): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  // Read to the end even past the limit, so that the agent's write does not fail.
  for await (const chunk of process.stdin) {
    size += chunk.length;
    if (size <= MAX_PAYLOAD_BYTES) chunks.push(chunk);
  }
  if (size > MAX_PAYLOAD_BYTES) throw new Refusal("The payload is larger than 256 MiB. Answer at the computer.");
  return Buffer.concat(chunks).toString();
}

async function forward(): Promise<void> {
  const startedAt = Date.now() - process.uptime() * 1000;
  const home = findHome();
  const payload = await readPayload();
  // The ACP proxy and the bridge set this on an agent whose requests they show. The bridge still gates its own.
  const standsDown = !!process.env.COMPA_STAND_DOWN;
  if (standsDown && !process.env[MARK_VARIABLE]) return;
  const passed = standsDown ? [...HOOK_ENVIRONMENT, MARK_VARIABLE] : HOOK_ENVIRONMENT;
  const { text, cut } = fitPayload(payload);
  const input = {
    key: newAskKey(),
    agent: process.argv.at(-1),
    payload: text,
    cut,
    environment: Object.fromEntries(passed.map((name) => [name, process.env[name]])),
    startedAt,
    parentPid: process.ppid,
  };
  const last = await callHook({ home, input, timeoutMs: FIRST_CONTACT_MS });
  if (last?.output) process.stdout.write(last.output);
  if (last?.errorOutput) process.stderr.write(last.errorOutput);
  process.exitCode = last?.exitCode;
}

process.on("uncaughtException", () => process.exit(0));
forward().catch((error: unknown) => {
  if (error instanceof Refusal) process.stderr.write(`compa: ${error.message}\n`);
});
