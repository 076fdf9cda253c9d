import { type Command, Option } from "commander";
import type { Context } from "../context.ts";
import { collect, group, JSON_FLAG } from "./options.ts";

export function defineUndo(program: Command, context: Context): void {
  const command = group(program, "Undo, in the current folder:");
  command("checkpoints", "list the turns, destructive actions and undos that can be undone")
    .option(...JSON_FLAG)
    .action(async () => (await import("../commands/checkpoints.ts")).listCheckpoints(context));
  command("undo [id]", "take back what a turn did to the files (default: the last turn)")
    .option("-y, --yes", "do not ask")
    .option("--diff", "show each file's changes")
    .option("--file <path>", "only this file or folder; may be repeated", collect)
    .addOption(new Option("--overlaps <choice>", "for files in which later edits overlap").choices(["keep", "restore"]))
    .option(...JSON_FLAG)
    .addHelpText("after", "\nWith --yes and no --overlaps, overlapping files are kept, and it exits with 1.")
    .action(async (id, options) => (await import("../commands/undo.ts")).undo(context, id, options));
}
