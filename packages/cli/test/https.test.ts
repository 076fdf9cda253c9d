import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pairAs, runningComputer } from "./running.ts";

const NAME = "desk.tail1234.ts.net";
const THEIRS = { TCP: { 443: { HTTPS: true } }, Web: { [`${NAME}:443`]: { Handlers: { "/": { Text: "Hi" } } } } };

test("remote tailscale says what is missing, serves beside what is there, and off takes only ours away", async () => {
  const { home, env, compa, json, bridge } = await runningComputer();
  const refusal = async (): Promise<string> => {
    const { code, stderr } = await compa("remote", "tailscale");
    expect(code).toBe(2);
    return stderr;
  };
  env.PATH = join(home, "bin");
  mkdirSync(env.PATH);
  expect(await refusal()).toContain("Install Tailscale");
  const program = `#!/bin/sh\nexec "${process.execPath}" "${join(import.meta.dirname, "stand-in-tailscale.mjs")}" "$@"`;
  writeFileSync(join(env.PATH, "tailscale"), program, { mode: 0o755 });
  const file = join(home, "tailscale.json");
  writeFileSync(file, JSON.stringify({ backend: "NeedsLogin" }));
  expect(await refusal()).toContain("tailscale up");
  writeFileSync(file, JSON.stringify({ backend: "Running" }));
  expect(await refusal()).toMatch(/not enabled on your tailnet.*Enable HTTPS/s);

  writeFileSync(file, JSON.stringify({ backend: "Running", httpsEnabled: true, serve: THEIRS }));
  const served = () => JSON.parse(readFileSync(file, "utf8")).serve;
  const https = { kind: "tailscale", url: `https://${NAME}:8443`, problem: null };
  expect(await json("remote", "tailscale")).toMatchObject({ https });
  expect(await json("remote", "tailscale")).toMatchObject({ https });
  expect(served().Web[`${NAME}:8443`].Handlers["/"].Proxy).toBe(`http://127.0.0.1:${bridge.port}`);
  expect(await json("remote", "off")).toMatchObject({ route: "local", https: null });
  expect(served()).toEqual(THEIRS);
  await compa("remote", "tailscale");
  await compa("uninstall");
  expect(served()).toEqual(THEIRS);
});

test("a teammate is paired by name for some folders, and listed so", async () => {
  const { home, workspace, compa, json } = await runningComputer();
  expect(await compa("pair", "--workspace", "nowhere")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("not a folder"),
  });
  symlinkSync(workspace, join(home, "link"));
  const terms = ["--scope", "answer", "--name", "Ada", "--workspace", ".", "--workspace", "../link"];
  await pairAs("iPhone", (await json("pair", "--host", "127.0.0.1", ...terms)).url);
  expect(await json("devices")).toMatchObject([{ name: "Ada", workspaces: [workspace, join(home, "link")] }]);
  expect((await compa("devices")).stdout).toMatch(/answer {2}Ada \(.*\), only in .*shop/);
});
