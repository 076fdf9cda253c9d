import { spawn } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { platformOf } from "@compa/local/platform";
import { buildSync } from "esbuild";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { Output, plainText } from "../src/tools/shell/output.ts";
import { openSandbox } from "../src/tools/shell/sandbox/sandbox.ts";
import type { Site } from "../src/tools/tool.ts";
import { trustedProgram } from "../src/tools/trusted.ts";
import { scratchSite, shellAt, uniqueSleep } from "./shell-site.ts";

const ROOT = join(import.meta.dirname, "../../..");

/** As on a computer that has only these programs. */
function withOnly(site: Site & { home: string }, programs: string[]): Site {
  const PATH = join(site.home, "bin");
  mkdirSync(PATH);
  for (const name of programs) symlinkSync(trustedProgram(site, name) ?? "", join(PATH, name));
  return { ...site, env: { ...site.env, PATH } };
}

describe("output", () => {
  test("colours, titles and links go, and a redrawn line shows as it was last", () => {
    const raw =
      "\x1b]0;title\x07\x1b[1;31mred\x1b[0m\r\n10%\r100%\n⠙\x1b[1G\x1b[0K\n\x1b]8;;http://a\x1b\\link\x1b]8;;\x1b\\\tb\bc\x07";
    expect(plainText(raw)).toBe("red\n100%\n\nlink\tc");
    expect(plainText(`${"\n".repeat(48)}ready`)).toBe("\nready");
  });

  test("no control character survives, however the bytes are cut", () => {
    const piece = fc.constantFrom("\x1b", "[", "]", "1", "m", "\r", "\n", "\b", "\x07", "\x9b", "\0", "é", "😀");
    const property = fc.property(fc.array(piece), fc.nat(20), (pieces, cut) => {
      const bytes = Buffer.from(pieces.join(""));
      const output = new Output();
      for (const part of [bytes.subarray(0, cut), bytes.subarray(cut)]) output.add(part);
      expect(output.text).toBe(plainText(pieces.join("")).trimEnd());
      expect(output.text).not.toMatch(/(?![\t\n])[\p{Cc}\p{Cs}]/u);
    });
    fc.assert(property, { seed: 40 });
  });

  test("a gigabyte keeps its two ends, and takes no memory", () => {
    const output = new Output();
    const megabyte = Buffer.alloc(1e6, "123456789\n");
    const before = process.memoryUsage().arrayBuffers;
    output.add(Buffer.from("first\n"));
    for (let count = 0; count < 1000; count++) output.add(megabyte);
    output.add(Buffer.from("last"));
    expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(1e6);
    expect(output.text).toMatch(/^first\n(123456789\n)+\[The middle of 1,000,000,010 bytes .*\n(123456789\n)+last$/);
    expect(output.text.length).toBeLessThan(16_200);
  });
});

test("a command runs on a terminal in the workspace, and gives its exit code and its last line", async () => {
  const site = scratchSite();
  const { run } = shellAt(site);
  const command = "test -t 1 && pwd; echo oops >&2; ls /proc/self/fd | xargs; exit 3";
  expect(await run(command, { description: "Looks around" })).toEqual({
    exitCode: 3,
    timedOut: false,
    output: `${site.workspace}\noops\n0 1 2 3`,
    card: { command, cwd: site.workspace, description: "Looks around" },
  });
  expect((await run("seq 300000")).output).toMatch(/^1\n2\n.*not kept.*\n299999\n300000$/s);
  await expect(run("x".repeat(200_000))).rejects.toThrow("write_file");
  await expect(run("serve", { port: 5173 })).rejects.toThrow("background: true");
});

test("prompts, pagers and editors do not wait", async () => {
  const { run } = shellAt(scratchSite());
  const command =
    "read -r a; read -r b </dev/tty; read -r c <&2; seq 2000 >f; less -R f; more <f; git init -q; git help -a; git commit --allow-empty; echo end";
  expect(await run(command, { timeoutSeconds: 25 })).toMatchObject({
    exitCode: 0,
    output: expect.stringMatching(/end$/),
  });
});

describe.each(["in the sandbox", "with no sandbox"])("%s", (mode) => {
  const siteOf = (): Site =>
    mode === "in the sandbox" ? scratchSite() : withOnly(scratchSite(), ["bash", "sleep", "setsid", "yes"]);
  const stubborn = (sleep: string): string => `trap "" HUP TERM; (setsid ${sleep} &); ${sleep} &`;

  test("nothing outlives an exit, a timeout, a cancel or the session", async () => {
    const site = siteOf();
    const { run, kit } = shellAt(site);
    const { command, count } = uniqueSleep();
    expect(await run(stubborn(command))).toMatchObject({ exitCode: 0 });
    expect(await count()).toBe(0);

    const flood = await run(`(setsid ${command} &); yes`, { timeoutSeconds: 0.2 });
    expect(flood).toMatchObject({ exitCode: undefined, timedOut: true });
    expect(await count()).toBe(0);

    const cancel = new AbortController();
    const progress = (text: string): void => cancel.abort(new Error(`cancelled after ${text}`));
    await expect(run(`echo up; ${command}; echo >next`, {}, { signal: cancel.signal, progress })).rejects.toThrow(
      "cancelled after up",
    );
    expect(await count()).toBe(0);
    expect(existsSync(join(site.workspace, "next"))).toBe(false);

    await run(`${stubborn(command)} wait`, { background: true });
    await expect.poll(count).toBe(2);
    await kit.close?.();
    expect(await count()).toBe(0);
  });

  test("nothing outlives a kill -9 of the bundled agent", async () => {
    const site = siteOf();
    const { command, count } = uniqueSleep();
    const input = { command: `echo "$TMPDIR" >temp; ${stubborn(command)} wait` };
    const contents = `import { shellKit } from "../src/tools/shell/kit.ts";
      shellKit(${JSON.stringify({ ...site, sweeper: join(ROOT, "dist/sweeper.cjs") })}, { allowedHosts: [] }).shell
        .prepare(${JSON.stringify(input)}).then(({ run }) => run({ signal: new AbortController().signal, progress() {} }));`;
    const outfile = join(site.store, "agent.cjs");
    const stdin = { contents, resolveDir: import.meta.dirname };
    const supported = { "dynamic-import": false };
    buildSync({
      stdin,
      outfile,
      supported,
      bundle: true,
      platform: "node",
      external: ["@lydell/node-pty"],
      logLevel: "error",
    });
    const agent = spawn(process.execPath, [outfile], {
      cwd: site.workspace,
      env: { NODE_PATH: join(ROOT, "node_modules") },
      stdio: "inherit",
    });
    onTestFinished(() => void agent.kill("SIGKILL"));
    await expect.poll(count).toBe(2);
    const temp = readFileSync(join(site.workspace, "temp"), "utf8").trim();
    agent.kill("SIGKILL");
    await expect.poll(count).toBe(0);
    await expect.poll(() => existsSync(temp)).toBe(false);
  });
});

test("a job keeps its input open, gives each line once, and can tidy up when it is stopped", async () => {
  const { run, call } = shellAt(scratchSite());
  const started = await run("trap 'echo tidy; exit' TERM; echo one; cat; true", { background: true });
  expect(started).toMatchObject({ job: "1", card: { description: "Keeps running in the background." } });
  let seen = started.output;
  await expect.poll(async () => (seen += await call("job_output", { job: 1 }))).toContain("one");
  expect(await call("job_output", { job: "1" })).toBe("Running as job 1.");
  expect(await call("job_stop", { job: "1" })).toMatch(/tidy\n\nIt was stopped.$/);
  await expect(call("job_stop", { job: "7" })).rejects.toThrow("The jobs are 1.");
});

test("where no sandbox can run, the card says so, and how to get one", async () => {
  const site = withOnly(scratchSite(), ["bash", "nsenter"]);
  const { run } = shellAt(site);
  expect(await run("echo hi")).toMatchObject({
    output: "hi",
    card: { sandbox: expect.stringMatching(/^none, .* sudo apt install bubblewrap socat$/) },
  });
  const refusal = "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1";
  for (const name of ["bwrap", "socat"]) writeFileSync(`${site.env.PATH}/${name}`, refusal, { mode: 0o755 });
  expect((await run("true")).card).toMatchObject({ sandbox: expect.stringMatching(/uid map.*user namespaces/) });
  await expect(openSandbox(site, [], platformOf("win32"))).rejects.toThrow("WSL 2");
});
