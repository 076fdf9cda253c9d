// Writes the capability table in docs/agents.md from the agents' own declarations. With --check, only compares.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import type { Agent, Capabilities, Support } from "../packages/bridge/src/agents/agent.ts";
import { AGENTS } from "../packages/bridge/src/agents/agents.ts";

const PAGE = "docs/agents.md";
const TABLE = /(?<=<!-- npm run docs:agents -->\n\n)(?:\|.*\n)+/;

const COLUMNS: [string, keyof Capabilities][] = [
  ["Approve", "approve"],
  ["Deny", "deny"],
  ["Guard", "guard"],
  ["Question", "question"],
  ["Plan", "plan"],
  ["Timeline", "timeline"],
  ["Follow-up", "followUp"],
  ["Interrupt", "interrupt"],
  ["Hard stop", "hardStop"],
];

function inWords(support: Support): string {
  if (typeof support === "string") return support;
  return support ? "yes" : "no";
}

function row({ name, label, route, testedWith, capabilities }: Agent): string[] {
  const page = `agents/${name}.md`;
  if (!existsSync(`docs/${page}`)) throw new Error(`${label} has no page. Write docs/${page}.`);
  const cells = COLUMNS.map(([, capability]) => inWords(capabilities[capability]));
  return [`[${label}](${page})`, `\`${name}\``, route, testedWith ?? "**untested**", ...cells];
}

/** Padded as the formatter would. */
function table(): string {
  const head = ["Agent", "Name", "Through", "Ran against", ...COLUMNS.map(([title]) => title)];
  const rows = AGENTS.map(row);
  const widths = head.map((title, column) =>
    Math.max(title.length, ...rows.map((cells) => cells[column]?.length ?? 0)),
  );
  const line = (cells: string[]): string =>
    `| ${cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |\n`;
  return [head, widths.map((width) => "-".repeat(width)), ...rows].map(line).join("");
}

const page = readFileSync(PAGE, "utf8");
if (!TABLE.test(page)) throw new Error(`${PAGE} has lost its table, or the comment above it.`);
const fresh = page.replace(TABLE, table);
if (!process.argv.includes("--check")) writeFileSync(PAGE, fresh);
else if (fresh !== page) {
  console.error(`${PAGE} is out of date. Run "npm run docs:agents".`);
  process.exitCode = 1;
}
