import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFailed, onTestFinished, vi } from "vitest";
import { firstLine } from "./computer.ts";

const CLAUDE = join(import.meta.dirname, "../agents/node_modules/.bin/claude");

export const DIALOG = "Do you want to proceed?";

/** A scripted model server; mock-model.mjs describes the steps. `heard()` is all that the agent has sent it. */
async function startModel(computer, steps) {
  const script = join(computer.home, "steps.json");
  const log = join(computer.home, "model.jsonl");
  writeFileSync(script, JSON.stringify(steps));
  const server = join(import.meta.dirname, "mock-model.mjs");
  const port = await firstLine(computer.start(process.execPath, [server, "--script", script, "--log", log]).child);
  return { url: `http://127.0.0.1:${port}`, heard: () => (existsSync(log) ? readFileSync(log, "utf8") : "") };
}

async function prepare(computer, steps) {
  const projects = { [computer.workspace]: { hasTrustDialogAccepted: true } };
  writeFileSync(join(computer.home, ".claude.json"), JSON.stringify({ hasCompletedOnboarding: true, projects }));
  const model = await startModel(computer, steps);
  const env = { CLAUDE_CODE_TMPDIR: computer.home, ANTHROPIC_BASE_URL: model.url, ANTHROPIC_AUTH_TOKEN: "mock" };
  return { model, env };
}

/** The real Claude Code with `--print`. */
export async function headlessClaude(computer, steps, ...args) {
  const { model, env } = await prepare(computer, steps);
  return { model, ...computer.start(CLAUDE, ["--print", "--permission-mode", "default", ...args, "go"], "", env) };
}

/** The real Claude Code in a terminal, with one prompt sent. */
export async function claudeAtDesk(computer, steps, { args = [], mode = "default", moreEnv = {} } = {}) {
  const { model, env } = await prepare(computer, steps);
  const options = { cwd: computer.workspace, env: { ...computer.env, ...env, ...moreEnv }, encoding: "utf8" };
  const tmux = (...words) => execFileSync("tmux", ["-S", join(computer.home, "tmux"), ...words], options);
  tmux("new-session", "-d", "-x", "120", "-y", "50", CLAUDE, "--permission-mode", mode, ...args, "go");
  tmux("set-option", "remain-on-exit", "on");
  const screen = () => tmux("capture-pane", "-p");
  let lastScreen = "";
  const pid = Number(tmux("display-message", "-p", "#{pane_pid}"));
  const hasEnded = () => tmux("display-message", "-p", "#{pane_dead}").trim() === "1";
  onTestFinished(async () => {
    lastScreen = screen();
    // Killed outright, or it would go on writing to a home that is being deleted.
    if (!hasEnded()) process.kill(-pid, "SIGKILL");
    await vi.waitUntil(hasEnded, 10_000);
    tmux("kill-server");
  });
  onTestFailed(() => console.error(lastScreen));
  return {
    model,
    screen,
    pid,
    shows: (text) => expect.poll(screen).toContain(text),
    press: (key) => tmux("send-keys", key),
    /** Presses a key until the open dialog has closed: a dialog ignores keys in its first moments. */
    async answer(key) {
      await expect.poll(screen).toContain(DIALOG);
      const closed = () => !screen().includes(DIALOG) || void tmux("send-keys", key);
      await expect.poll(closed, { interval: 1500 }).toBe(true);
    },
  };
}
