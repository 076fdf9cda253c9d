import { homedir } from "node:os";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { enrich, type Rating, rate } from "@compa/risk";
import { nodeFacts, workspaceOf } from "@compa/risk/node";
import { type Context, EXIT } from "../context.ts";
import { oneLine, printJson } from "../terminal/text.ts";

const facts = nodeFacts(homedir());
const MAX_EXCERPT = 100;

function rateCommand(command: string, folder: string): Rating {
  const cwd = resolve(folder);
  return rate({ kind: "shell", command, cwd }, workspaceOf(cwd, facts), facts);
}

function asJson({ level, reasons }: Rating) {
  return {
    level,
    reasons: reasons.map(({ text }) => text),
    parts: reasons.map(({ level, range }) => ({ level, ...range })),
  };
}

function rateLine(line: string, folder: string): object {
  try {
    const { command, cwd = "." } = JSON.parse(line.replace(/^\ufeff/, ""));
    if (typeof command === "string" && typeof cwd === "string")
      return asJson(rateCommand(command, resolve(folder, cwd)));
  } catch {
    // Reported below, as a line of the wrong shape is.
  }
  process.exitCode = EXIT.error;
  return { error: 'Give one JSON object a line, such as {"command": "ls", "cwd": "/path"}.' };
}

async function rateBatch(folder: string): Promise<void> {
  let number = 0;
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY })) {
    number++;
    if (line.trim() === "") continue;
    const result = rateLine(line, folder);
    if ("error" in result) console.error(`Line ${number}: ${result.error}`);
    printJson(result, 0);
  }
}

export async function risk(
  context: Context,
  command: string | undefined,
  options: { cwd?: string; batch?: boolean },
): Promise<void> {
  const { cwd = ".", batch = false } = options;
  if (batch === (command !== undefined))
    throw new Error('Give either one command in quotes, as in compa risk "ls -l", or --batch.');
  if (command === undefined) return rateBatch(cwd);
  const rating = await enrich(rateCommand(command, cwd), workspaceOf(resolve(cwd), facts), facts);
  if (context.json) return printJson(asJson(rating));
  console.log(rating.level);
  for (const { level, text, range } of rating.reasons) {
    const part: string = command.slice(range?.start, range?.end);
    console.log(`  ${level.padEnd(8)}  ${oneLine(text)}`);
    if (part !== command)
      console.log(`            | ${oneLine(part.length > MAX_EXCERPT ? `${part.slice(0, MAX_EXCERPT)}…` : part)}`);
  }
}
