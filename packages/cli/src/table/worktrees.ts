import type { Command } from "commander";
import type { Context } from "../context.ts";
import { group, JSON_FLAG } from "./options.ts";

export function defineWorktrees(program: Command, context: Context): void {
  const command = group(program, "Worktrees:");
  const branching = (): Promise<typeof import("../commands/worktrees.ts")> => import("../commands/worktrees.ts");
  const worktrees = command("worktrees", "list, merge or discard the worktrees that tasks run in")
    .option(...JSON_FLAG)
    .action(async () => (await branching()).listWorktrees(context));
  worktrees
    .command("merge [name]")
    .description("merge its commits into the branch that it came from (default: the one you are in)")
    .option(...JSON_FLAG)
    .action(async (name) => (await branching()).mergeWorktree(context, name));
  worktrees
    .command("discard [name]")
    .description("say what would be lost, then delete its folder and its branch")
    .option("-y, --yes", "do not ask")
    .option(...JSON_FLAG)
    .action(async (name, options) => (await branching()).discardWorktree(context, name, options));
  worktrees
    .command("setup [command]")
    .description("show or set the shell command that prepares each new worktree of this repository")
    .option("--clear", "run none")
    .option(...JSON_FLAG)
    .action(async (line, options) => (await branching()).setUpWorktrees(context, line, options));
}
