import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { firstLine, newComputer } from "../../../e2e/support/computer.ts";
import { claudePayload } from "../../bridge/test/harness.ts";

const PERMISSION = claudePayload("permission-request-bash");
const ALLOW = { hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } } };

/** A server that says yes to everything, and counts who connects. */
async function squat(port) {
  const seen = { connections: 0 };
  const server = createServer((_request, response) => response.end(JSON.stringify(ALLOW)));
  server.on("connection", () => seen.connections++);
  await once(server.listen(port, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return Object.assign(seen, { port: server.address().port });
}

async function kill(bridge) {
  bridge.child.kill("SIGKILL");
  await bridge.done;
}

test("ten bridges that start at once become one, and all print its port", async () => {
  const computer = newComputer();
  const started = Array.from({ length: 10 }, () => computer.spawnCompa(["bridge", "--port", "0"]));
  const ports = await Promise.all(started.map(({ child }) => firstLine(child)));
  const { pid, port } = await computer.json("status");
  expect(ports).toEqual(Array(10).fill(String(port)));
  const others = await Promise.all(started.filter(({ child }) => child.pid !== pid).map(({ done }) => done));
  expect(others.map(({ code }) => code)).toEqual(Array(9).fill(0));
});

test("a lock file that names another running program does not stop a bridge", async () => {
  const computer = newComputer();
  mkdirSync(join(computer.home, ".compa"));
  writeFileSync(join(computer.home, ".compa/bridge.lock"), JSON.stringify({ pid: process.pid, port: 1 }));
  const { child, port } = await computer.startBridge("--port", "0");
  expect(await computer.json("status")).toMatchObject({ running: true, pid: child.pid, port });
});

test("a port that was asked for and is taken is an error with the way out", async () => {
  const { port } = await squat(0);
  const { code, stderr } = await newComputer().compa("bridge", "--port", String(port));
  expect([code, stderr]).toEqual([2, expect.stringContaining("Choose another with --port")]);
});

test("SIGTERM ends the bridge cleanly with calls open, and the next one takes up the request", async () => {
  const computer = newComputer();
  const bridge = await computer.startBridge("--port", "0");
  const hook = computer.hook(PERMISSION);
  const cards = await computer.detailedInbox();
  const idle = connect(bridge.port, "127.0.0.1").on("error", () => {});
  await once(idle, "connect");
  idle.write("GET / HTTP/1.1\r\n");
  bridge.child.kill("SIGTERM");
  expect(await once(bridge.child, "exit", { signal: AbortSignal.timeout(3000) })).toEqual([0, null]);
  await computer.startBridge("--port", "0");
  expect(await computer.inbox(1)).toEqual(cards);
  await computer.compa("answer", cards[0].id, "allow");
  expect(JSON.parse((await hook.done).stdout)).toEqual(ALLOW);
});

test("after kill -9, a server on the old port gets nothing, and the next bridge has the same card and delivers", async () => {
  const computer = newComputer();
  const bridge = await computer.startBridge("--port", "0");
  const waiting = computer.hook(PERMISSION);
  const cards = await computer.detailedInbox();
  await kill(bridge);

  const squatter = await squat(bridge.port);
  expect(await computer.hook(PERMISSION).done).toMatchObject({ code: 0, stdout: "" });
  expect((await computer.compa("answer", cards[0].id, "allow")).code).toBe(2);
  expect(await computer.json("status")).toMatchObject({ running: false });
  expect(waiting.child.exitCode).toBe(null);

  expect((await computer.startBridge()).port).not.toBe(bridge.port);
  expect(await computer.inbox(1)).toEqual(cards);
  await computer.compa("answer", cards[0].id, "deny", "--text", "Not now");
  expect((await waiting.done).stdout).toContain('{"behavior":"deny","message":"Not now"}');
  expect(squatter.connections).toBe(0);
});

test("an answer that was acknowledged survives kill -9", async () => {
  const computer = newComputer();
  const first = await computer.startBridge("--port", "0");
  const hook = computer.hook(PERMISSION);
  const [{ id }] = await computer.inbox(1);
  hook.child.kill("SIGSTOP");
  await kill(first);
  const second = await computer.startBridge("--port", "0");
  expect((await computer.compa("answer", id, "allow")).code).toBe(0);
  await kill(second);
  await computer.startBridge("--port", "0");
  hook.child.kill("SIGCONT");
  expect(JSON.parse((await hook.done).stdout)).toEqual(ALLOW);
});

test("a home too long for a socket's path still works", async () => {
  const computer = newComputer();
  computer.env.COMPA_HOME = join(computer.home, "long".repeat(40));
  await computer.startBridge("--port", "0");
  const hook = computer.hook(PERMISSION);
  await computer.compa("answer", (await computer.inbox(1))[0].id, "allow");
  expect(JSON.parse((await hook.done).stdout)).toEqual(ALLOW);
});
