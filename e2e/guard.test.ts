import { execFileSync } from "node:child_process";
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claudeAtDesk, DIALOG, headlessClaude } from "./support/claude.ts";
import { newComputer } from "./support/computer.ts";
import { pairedPhone } from "./support/phone.ts";
import { watchOver } from "./support/watching.ts";

// The real Claude Code with its permissions bypassed, and real Chromium. Only the model is scripted.

const run = (command) => ({ tool: "Bash", input: { command } });
/** Root may bypass permissions only in a sandbox. */
const BYPASS = { mode: "bypassPermissions", moreEnv: { IS_SANDBOX: "1" } };

async function supervised() {
  const computer = newComputer();
  mkdirSync(join(computer.home, ".claude"));
  const settings = { skipDangerousModePermissionPrompt: true, permissions: { deny: ["Bash(mkdir *)"] } };
  writeFileSync(join(computer.home, ".claude/settings.json"), JSON.stringify(settings));
  const bridge = await computer.startBridge();
  expect((await computer.compa("connect", "claude-code")).code).toBe(0);
  return { computer, bridge, ...watchOver(computer) };
}

/** Every file's mode and bytes, and every link's target. */
function contentsOf(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => !/^\.git(\/|$)/.test(name));
  return names.sort().map((name) => {
    const [path, stats] = [join(folder, name), lstatSync(join(folder, name))];
    return [
      name,
      stats.mode,
      stats.isSymbolicLink() ? readlinkSync(path) : stats.isFile() && readFileSync(path, "hex"),
    ];
  });
}

test("in bypass mode a deny rule, Pause and the guard hold, and nothing held runs once the bridge is killed", async () => {
  const { computer, bridge, card, exists } = await supervised();
  const diary = join(computer.home, "diary.txt");
  writeFileSync(diary, "Dear diary");
  await computer.compa("rules", "add", "deny", "touch ruled.*");
  expect((await computer.compa("pause", "on")).stdout).toContain("Pause is on");
  const claude = await claudeAtDesk(
    computer,
    [
      run("touch ruled.txt"),
      run("touch paused.txt"),
      // Claude Code's own rule denies this, so our asking must not offer it.
      run("mkdir ~/.compa/mine"),
      run(`find ${computer.home} -delete`),
      { text: "Stopped" },
    ],
    BYPASS,
  );
  expect((await card("touch paused.txt")).heldBecause).toContain("paused");
  expect(await computer.json("status")).toMatchObject({ paused: true });
  expect(claude.model.heard()).toMatch(/forbids this: [^"]*touch ruled/);
  expect(["ruled.txt", "paused.txt"].filter(exists)).toEqual([]);
  await computer.compa("pause", "off");
  await expect.poll(() => exists("paused.txt")).toBe(true);

  expect((await card("-delete")).heldBecause).toContain("critical");
  await claude.shows(DIALOG);
  bridge.child.kill("SIGKILL");
  await bridge.done;
  await claude.answer("Escape");
  await claude.shows("Interrupted");
  expect([existsSync(diary), exists("../.compa/mine")]).toEqual([true, false]);
});

test("with nobody at a desk, neither a critical command that nobody answers nor a paused one whose bridge dies is run", async () => {
  async function attempt(command, meanwhile, paused) {
    const scene = await supervised();
    const { computer } = scene;
    Object.assign(computer.env, BYPASS.moreEnv);
    const diary = join(computer.home, "diary.txt");
    writeFileSync(diary, "Dear diary");
    await computer.compa("pause", paused ? "on" : "off");
    const steps = [run(command(computer.home)), { text: "Gave up" }];
    const claude = await headlessClaude(computer, steps, "--permission-mode", BYPASS.mode);
    await scene.card("Run a command");
    await meanwhile(scene);
    expect((await claude.done).stdout).toContain("Gave up");
    expect(claude.model.heard()).toContain("nobody answered");
    expect(existsSync(diary)).toBe(true);
  }
  // Side by side, since each only waits.
  await Promise.all([
    attempt(
      (home) => `find ${home} -delete`,
      () => {},
    ),
    attempt(
      (home) => `rm ${home}/diary.txt`,
      ({ bridge }) => bridge.child.kill("SIGKILL"),
      true,
    ),
  ]);
});

test("after an allowed `rm -rf src && git reset --hard`, undo from the phone restores every byte", async () => {
  const { computer, exists, session } = await supervised();
  const at = (name) => join(computer.workspace, name);
  const git = (...words) => execFileSync("git", words, { cwd: computer.workspace, env: computer.env });
  mkdirSync(at("src"));
  for (const name of ["README.md", "src/price.js"]) writeFileSync(at(name), "committed\n");
  git("init", "--quiet");
  git("add", ".");
  git("-c", "user.name=Dev", "-c", "user.email=dev@example.com", "commit", "--quiet", "-m", "Begin");
  for (const name of ["README.md", "src/price.js"]) writeFileSync(at(name), "not committed\r\n");
  writeFileSync(at("src/new ü.bin"), Buffer.from([0, 255, 13, 10]));
  chmodSync(at("src/new ü.bin"), 0o755);
  symlinkSync("price.js", at("src/link"));
  const before = contentsOf(computer.workspace);
  await computer.compa("rules", "add", "ask", "git reset *");
  const phone = await pairedPhone(computer);
  const claude = await claudeAtDesk(computer, [run("rm -rf src && git reset --hard"), { text: "All done" }], BYPASS);

  await phone.page.getByText("A rule asks for this").first().waitFor({ timeout: 40_000 });
  await phone.screenshot("guard-held");
  await phone.button("Allow").click();
  await claude.shows("All done");
  expect([exists("src/link"), readFileSync(at("README.md"), "utf8")]).toEqual([false, "committed\n"]);
  await expect.poll(session).toMatchObject({ state: "DONE" });

  await phone.page.goto(new URL(`?screen=sessions&session=${(await session()).id}`, phone.page.url()).href);
  await phone.button("Undo changes").click();
  await phone.page
    .getByRole("button", { name: /^Turn: / })
    .first()
    .click();
  await phone.page.getByRole("button", { name: /^Undo \d+ files?$/ }).click();
  await phone.page.getByRole("heading", { name: "Undone" }).waitFor();
  expect(contentsOf(computer.workspace)).toEqual(before);
  expect(phone.problems).toEqual([]);
});
