import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { pathToFileURL } from "node:url";
import { platformOf } from "@compa/local/platform";
import { Scope } from "@compa/proto/device";
import { Availability, DrivenService } from "@compa/proto/driven";
import { Code } from "@connectrpc/connect";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { proposedAction } from "../src/acp/tool-call.ts";
import { askingEnvironment } from "../src/agents/opencode/asking-config.ts";
import { drivable } from "../src/driven/catalogue.ts";
import { deskCommand } from "../src/driven/desk.ts";
import { agentEnvironment } from "../src/driven/environment.ts";
import { Rpc } from "../src/driven/rpc.ts";
import { pairPhone } from "./devices-rig.ts";
import { drivenRig } from "./driven-rig.ts";
import { scratchFolder } from "./harness.ts";

const PNG = Buffer.from("89504e470d0a1a0a00", "hex");
const HOSTILE = "--help $(touch pwned) `touch pwned`; touch pwned\n'\"";

test("from a device, prompts and names stay text, and nothing outside its workspaces is reached", async () => {
  const { bridge, start, done, folder, workspace, log, send, say } = await drivenRig();
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@t", ...args], { cwd: workspace });
  writeFileSync(join(workspace, "$(a) b.txt"), "");
  symlinkSync(folder, join(workspace, "out"));
  git("init", "-q");
  git("add", ".");
  git("commit", "-qm", "First");
  const own = await start("hello");
  await done(own);
  const phone = await pairPhone(bridge, { scope: Scope.DRIVE });
  const input = { key: "k", workspace, agent: "gemini", prompt: HOSTILE };
  const startThere = (more) => phone.connection.call(DrivenService.method.startSession, { ...input, ...more });
  for (const [more, code] of [
    [{ command: "touch pwned" }, Code.PermissionDenied],
    [{ environment: { NODE_OPTIONS: "--require x" } }, Code.PermissionDenied],
    [{ workspace: folder }, Code.PermissionDenied],
    [{ workspace: join(workspace, "out") }, Code.PermissionDenied],
    [{ files: ["../bin/gemini"] }, Code.PermissionDenied],
    [{ files: ["out/bin/gemini"] }, Code.PermissionDenied],
    [{ agent: "../gemini; touch pwned" }, Code.InvalidArgument],
    [{ photos: [{ data: Buffer.from("#!/bin/sh") }] }, Code.InvalidArgument],
    [{ prompt: " " }, Code.InvalidArgument],
  ]) {
    await expect(startThere(more), JSON.stringify(more)).rejects.toMatchObject({ code });
  }
  await expect(send(own, "read", { files: [".git/config"] })).rejects.toMatchObject({ code: Code.PermissionDenied });

  const whole = { worktree: true, files: ["$(a) b.txt"], photos: [{ data: PNG }] };
  const [{ session }, again] = await Promise.all([startThere(whole), startThere(whole)]);
  expect([again.session, (await bridge.sessions()).length]).toEqual([session, 2]);
  await done(session);
  await say(session, "And this", { files: whole.files });
  const { workspace: worktree, driven } = await bridge.session(session);
  expect(String(git("branch", "--list", driven.branch))).toContain(driven.branch);
  expect(log(worktree).flatMap(({ params }) => params.prompt ?? [])).toEqual([
    { type: "text", text: HOSTILE },
    { type: "image", mimeType: "image/png", data: PNG.toString("base64") },
    { type: "text", text: `\n@${join(worktree, "$(a) b.txt")}` },
    { type: "text", text: "And this" },
    { type: "resource_link", name: "$(a) b.txt", uri: pathToFileURL(join(worktree, "$(a) b.txt")).href },
  ]);
  expect([worktree, workspace].filter((place) => existsSync(join(place, "pwned")))).toEqual([]);
  const { digest } = await bridge.owner.worktrees.previewDiscard({ id: driven.branch });
  await bridge.owner.worktrees.discardWorktree({ id: driven.branch, digest });
  await expect.poll(() => bridge.session(session)).toMatchObject({ activity: "Its worktree was discarded." });

  const teammate = await pairPhone(bridge, { scope: Scope.DRIVE, workspaces: [join(folder, "bin")] });
  for (const method of ["getControls", "setMode", "setModel", "stopSession", "resumeSession", "handOverSession"]) {
    await expect(teammate.connection.call(DrivenService.method[method], { session })).rejects.toMatchObject({
      code: Code.NotFound,
    });
  }
});

test("an adapter is installed at its pinned version, once, and a failed installation leaves nothing", async () => {
  const { bridge, driven, program, folder, start, done } = await drivenRig();
  const codex = async () => (await driven.listAgents({})).agents.find(({ name }) => name === "codex");
  const install = async () => {
    const lines = [];
    for await (const { progress } of driven.installAgent({ agent: "codex" })) lines.push(progress);
    return lines;
  };
  program("node", `[ "$1" = --version ] && echo v22.15.0 || exec '${process.execPath}' "$@"`);
  program("npm", 'echo "npm error code ENOSPC" >&2; exit 1');
  expect(await codex()).toMatchObject({ availability: Availability.INSTALLABLE });
  await expect(start("hi", { agent: "codex" })).rejects.toThrow("compa agents install codex");
  await expect(install()).rejects.toThrow("ENOSPC");
  expect(readdirSync(bridge.home.agents)).toEqual([]);

  const dist = "node_modules/@agentclientprotocol/codex-acp/dist";
  const agent = pathToFileURL(join(import.meta.dirname, "driven-agent.mjs"));
  program(
    "npm",
    `cat package.json >> '${folder}/asked'; mkdir -p ${dist}; echo 'import("${agent}")' > ${dist}/index.js`,
  );
  const [lines] = await Promise.all([install(), install()]);
  expect([lines[0], lines.at(-1)]).toEqual([expect.stringContaining("Installing"), "Codex is ready."]);
  const asked = JSON.parse(execFileSync("cat", [join(folder, "asked")]));
  expect(asked.dependencies).toEqual({ "@agentclientprotocol/codex-acp": "2.14.1" });
  await done(await start("hi", { agent: "codex", mode: "plan" }));
});

test("under a service, an agent gets what the login shell sets", async () => {
  const shell = join(scratchFolder(), "shell");
  writeFileSync(shell, '#!/bin/sh\necho Welcome\nA_KEY="a=b\nc" PATH="/from/profile:$PATH" exec /bin/sh -c "$2"', {
    mode: 0o755,
  });
  for (const [name, value] of Object.entries({ SHELL: shell, INVOCATION_ID: "1", TERM: "" })) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  const { A_KEY, PATH } = await agentEnvironment();
  expect([A_KEY, PATH.includes("/from/profile")]).toEqual(["a=b\nc", true]);
});

test("OpenCode is made to ask, and what its own rules deny stays denied", async () => {
  const HOME = scratchFolder();
  mkdirSync(join(HOME, ".config/opencode"), { recursive: true });
  const global = '\uFEFF{ // mine\r\n"permission": { "bash": { "*": "allow", "rm *": "deny", "rm -i *": "allow" } } }';
  writeFileSync(join(HOME, ".config/opencode/opencode.jsonc"), global);
  writeFileSync(join(HOME, "opencode.json"), '{ "permission": { "edit": "allow", "webfetch": "deny" } }');
  const { OPENCODE_CONFIG_CONTENT } = await askingEnvironment({ HOME, OPENCODE_CONFIG_CONTENT: '{"model":"m"}' }, HOME);
  const { model, permission } = JSON.parse(OPENCODE_CONFIG_CONTENT);
  expect([model, JSON.stringify(permission["bash**"])]).toEqual(["m", '{"*":"ask","rm *":"deny","rm -i *":"ask"}']);
  expect(permission).toMatchObject({ "edit**": { "*": "ask" }, "webfetch**": { "*": "deny" } });
});

test("the command for the desk is refused for an id that would act as an option or a command", () => {
  const command = (nativeId, workspace = "/w", platform = "linux") =>
    deskCommand(drivable("codex"), { nativeId, workspace, driven: { begun: true } }, platformOf(platform));
  for (const id of ["--yolo", "a;b", "$(a)", ""]) expect(() => command(id)).toThrow("cannot be opened");
  expect(() => command("a", "/w\x1b[2J")).toThrow("cannot be opened");
  expect(command("a", "C:\\it's $x", "win32")).toBe(
    "Set-Location -LiteralPath 'C:\\it''s $x'; if ($?) { codex resume a }",
  );
});

test("a command that Codex's adapter leaves quoted is rated as what it runs", () => {
  const shown = (command) => proposedAction({ kind: "execute", rawInput: { command } }, "/w").kind.value.command;
  const quoted = `"rm -rf ~ 'a' "'$x'`;
  expect(shown(quoted)).toBe(`eval ${quoted}`);
  for (const plain of [
    `"/my programs/test"`,
    `"/my programs/test" 'a b'`,
    `echo "a"'b'`,
    `"${'\\"'.repeat(100_000)}`,
  ]) {
    expect(shown(plain)).toBe(plain);
  }
});

test("messages arrive whole and in order, however their bytes are split and whatever is printed between them", async () => {
  const property = fc.asyncProperty(
    fc.array(fc.string({ unit: "grapheme" })),
    fc.integer({ min: 1, max: 40 }),
    async (texts, size) => {
      const [input, heard] = [new PassThrough(), []];
      new Rpc(input, new PassThrough(), { notified: (_method, params) => heard.push(params) });
      const bytes = Buffer.from(
        texts.map((params) => `noise {\n{oops\n${JSON.stringify({ method: "m", params })}\r\n`).join(""),
      );
      for (let at = 0; at < bytes.length; at += size) input.write(bytes.subarray(at, at + size));
      await new Promise((resolve) => input.on("end", resolve).end());
      expect(heard).toEqual(texts);
    },
  );
  await fc.assert(property, { seed: 27, numRuns: 50 });
});
