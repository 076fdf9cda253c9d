import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { agentCommand, openDesk } from "./desk.ts";
import { startModel } from "./model.ts";

const CLAUDE = agentCommand("claude");

export const DIALOG = "Do you want to proceed?";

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
  const command = [CLAUDE, "--permission-mode", mode, ...args, "go"];
  return { model, ...openDesk(computer, command, { env: { ...env, ...moreEnv }, dialog: DIALOG }) };
}
