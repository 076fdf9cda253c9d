// The built `compa agent --acp`, as a process that is killed, left by its client, or flooded.
import { once } from "node:events";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, launch, plan, type Scene, scene, write } from "../packages/agent/test/codra.ts";

/** It counts its runs, and makes a file grow for as long as it lives. */
const LASTING = "echo ran >> count.txt; while :; do echo >> alive.txt; sleep 0.05; done";

async function expectEnded({ workspace }: Scene): Promise<void> {
  let size = -1;
  const hasGrown = (): boolean => {
    const before = size;
    size = statSync(join(workspace, "alive.txt")).size;
    return size > before;
  };
  await expect.poll(hasGrown, { interval: 300 }).toBe(false);
}

test("after kill -9 the run goes on under its plan, with the call under way unknown and not run again; the end of stdin ends it all", async () => {
  const calls = [write("b.txt", "b"), call("shell", { command: LASTING }), write("c.txt", "c")];
  const where = await scene([plan({ checks: ["test -f b.txt"] }), { calls }, { text: "Looked" }]);
  const first = await launch(where);
  const sessionId = await first.id();
  first.prompt().catch(() => {});
  await expect.poll(() => existsSync(join(where.workspace, "alive.txt"))).toBe(true);
  first.child.kill("SIGKILL");
  await once(first.child, "exit");

  const second = await launch(where);
  await second.load(sessionId);
  const replayed = second.updates.flatMap((update) => (update.sessionUpdate === "tool_call" ? update.status : []));
  expect(replayed).toEqual(["completed", "completed", "failed"]);
  expect(await second.prompt("Go on")).toBe("end_turn");
  expect(where.results().slice(1)).toEqual([
    expect.stringContaining("b.txt"),
    expect.stringContaining("The outcome is unknown"),
    expect.stringContaining("was not run"),
  ]);
  expect(second.text()).toMatch(/its outcome is unknown.*\*\*Verified\.\*\*.*Edited, though not in the plan: `b.txt`/s);
  expect(second.asked.map(({ toolCall }) => toolCall.title)).toEqual(["test -f b.txt"]);
  expect(where.read("count.txt")).toBe("ran\n");
  expect(existsSync(join(where.workspace, "c.txt"))).toBe(false);
  await expectEnded(where);

  where.model.steps.push(plan(), call("shell", { command: LASTING, background: true }), { cut: "stall" });
  second.prompt().catch(() => {});
  await expect.poll(() => [where.model.steps.length, where.read("count.txt")]).toEqual([0, "ran\nran\n"]);
  second.child.stdin.end();
  expect(await once(second.child, "exit")).toEqual([0, null]);
  await expectEnded(where);
});

test("a command that prints 1 GB neither hangs the run nor fills memory, the client or the model's context", async () => {
  const where = await scene([
    plan(),
    call("shell", { command: "head -c 1G /dev/zero | tr '\\0' x; echo; echo The end" }),
  ]);
  const codra = await launch(where);
  expect(await codra.prompt()).toBe("end_turn");
  expect(where.results().at(-1)).toMatch(/The end\s+Exit code 0/);
  expect(where.heard().length).toBeLessThan(50_000);
  expect(JSON.stringify(codra.updates).length).toBeLessThan(10_000_000);
  const [, peakKb] = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${codra.child.pid}/status`, "utf8")) ?? [];
  expect(Number(peakKb)).toBeLessThan(300_000);
});

test("a page among the checks fails while it has an error, passes once repaired, and comes with a picture", async () => {
  const server = `node -e 'require("http").createServer((_, out) => out.setHeader("content-type", "text/html").end(require("fs").readFileSync("a.html"))).listen(4173)'`;
  const where = await scene([
    plan({ files: ["a.html"], pages: ["http://localhost:4173/"] }),
    write("a.html", "<h1>Shop</h1><script>missing()</script>"),
    call("shell", { command: server, background: true, port: 4173 }),
    { text: "Done" },
    write("a.html", "<h1>Shop</h1>"),
  ]);
  const codra = await launch(where);
  await codra.prompt();
  expect(JSON.stringify(where.messages().slice(2))).toMatch(/Verification failed: http.*missing is not defined/);
  expect(codra.text()).toContain("**Verified.** 1 of 1 check passed, after 1 repair.");
  expect(JSON.stringify(codra.updates).match(/"type":"image"/g)).toHaveLength(2);
  codra.child.kill("SIGTERM");
  expect(await once(codra.child, "exit")).toEqual([0, null]);
});
