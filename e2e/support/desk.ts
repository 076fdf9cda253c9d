import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFailed, onTestFinished, vi } from "vitest";

/** A command that e2e/agents/package.json installs. */
export const agentCommand = (name) => join(import.meta.dirname, "../agents/node_modules/.bin", name);

/** Runs a command in a terminal until the test ends. `dialog` is the text by which its own prompt is known. */
export function openDesk(computer, command, { env = {}, dialog = "" } = {}) {
  const options = { cwd: computer.workspace, env: { ...computer.env, ...env }, encoding: "utf8" };
  const tmux = (...words) => execFileSync("tmux", ["-S", join(computer.home, "tmux"), ...words], options);
  tmux("new-session", "-d", "-x", "120", "-y", "50", ...command);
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
  const shows = (text) => expect.poll(screen).toContain(text);
  return {
    screen,
    pid,
    shows,
    press: (key) => tmux("send-keys", key),
    /** Types a line, and sends it once it shows: an Enter that comes with the text is taken for part of a paste. */
    async say(text) {
      tmux("send-keys", "-l", text);
      await shows(text);
      // Agents tell typing from pasting by the time between keys, so here no event can stand in for a pause.
      await sleep(400);
      tmux("send-keys", "Enter");
    },
    /** Presses a key until the open dialog has closed: a dialog ignores keys in its first moments. */
    async answer(key, text = dialog) {
      await shows(text);
      const closed = () => !screen().includes(text) || void tmux("send-keys", key);
      await expect.poll(closed, { interval: 1500 }).toBe(true);
    },
  };
}
