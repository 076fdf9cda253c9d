// These work on the rules file itself, so they need no bridge. A bridge that runs sees each change at once.
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { type FiledRule, inWords, problemInWords, RULE_AGENTS, Rules } from "@compa/bridge/rules";
import { native, nodeFacts, workspaceOf } from "@compa/risk/node";
import type { Decision, Kind } from "@compa/risk/rules";
import { type Context, EXIT } from "../context.ts";
import { oneLine, printJson } from "../terminal/text.ts";

function asJson(rule: FiledRule) {
  return { ...rule, until: rule.until && new Date(rule.until).toISOString(), words: inWords(rule) };
}

function print(rule: FiledRule): void {
  console.log(`${rule.id}  ${oneLine(inWords(rule))}${rule.readOnly ? `  (${oneLine(rule.file)})` : ""}`);
}

function knownAgent(name: string | undefined): string | undefined {
  if (name === undefined || RULE_AGENTS.includes(name)) return name;
  throw new Error(`There is no agent "${name}". Choose from ${RULE_AGENTS.join(", ")}.`);
}

function folderAt(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return resolve(path);
  throw new Error(`There is no folder "${path}". Give a project's folder, or "." for this one.`);
}

async function wholeSessionId(context: Context, start: string): Promise<string> {
  const [{ reachBridge }, { findSession }] = await Promise.all([import("../owner.ts"), import("../session-lookup.ts")]);
  return (await findSession(await reachBridge(context), start)).id;
}

export function listRules(context: Context): void {
  const rules = new Rules(context.home);
  const listing = rules.list(process.cwd());
  if (context.json) printJson(listing.rules.map(asJson));
  else {
    listing.rules.forEach(print);
    if (listing.rules.length === 0) console.log(`No rules. Add one with: compa rules add allow "npm test *"`);
    console.log(`\nAutopilot is ${listing.autopilot ? "on" : "off"}. The rules are in ${oneLine(rules.file)}.`);
  }
  for (const problem of listing.problems) {
    console.error(`${oneLine(problemInWords(problem))} Until that is mended, nothing is allowed without asking.`);
    process.exitCode = EXIT.error;
  }
}

export async function addRule(
  context: Context,
  decision: Decision,
  pattern: string,
  options: { kind: Kind; agent?: string; workspace?: string; session?: string; for?: number },
): Promise<void> {
  const [rule] = new Rules(context.home).add({
    decision,
    kind: options.kind,
    pattern,
    agent: knownAgent(options.agent),
    workspace: options.workspace === undefined ? undefined : folderAt(options.workspace),
    session: options.session === undefined ? undefined : await wholeSessionId(context, options.session),
    until: options.for && Date.now() + options.for,
  });
  if (options.kind === "shell" && /^(\*\.|\.\w)\S*$|^\S*\*\*\S*$/.test(pattern)) {
    console.error("That was taken as a command. For a path, add --kind edit or --kind read; for a host, --kind fetch.");
  }
  if (rule) context.json ? printJson(asJson(rule)) : print(rule);
}

export function removeRule(context: Context, id: string): void {
  const rules = new Rules(context.home);
  const listing = rules.list(process.cwd());
  const matches = listing.rules.filter((rule) => id !== "" && rule.id.startsWith(id));
  const [rule] = matches;
  if (!rule && listing.problems[0]) throw new Error(`Mend the rules first. ${problemInWords(listing.problems[0])}`);
  if (!rule) throw new Error(`There is no rule "${id}". List them with "compa rules".`);
  if (matches.some((other) => other.id !== rule.id))
    throw new Error(`Several rules start with "${id}". Give more of the id.`);
  if (rule.readOnly) throw new Error(`That rule is the project's own. Delete it from ${rule.file}, line ${rule.line}.`);
  rules.remove(rule.id);
  if (context.json) printJson(asJson(rule));
  else console.log(`Removed: ${oneLine(inWords(rule))}`);
}

export function testRules(
  context: Context,
  command: string,
  options: { cwd?: string; agent?: string; session?: string },
): void {
  const cwd = folderAt(options.cwd ?? ".");
  const [agent, workspace] = [knownAgent(options.agent) ?? "", native(workspaceOf(cwd, nodeFacts()))];
  const source = { agent, agentLabel: agent, session: options.session ?? "", workspace };
  const ruling = new Rules(context.home).test(command, source, cwd);
  const decision = ruling.decision === "none" ? "ask" : ruling.decision;
  if (context.json) printJson({ decision, rule: ruling.ruleId || null, reason: ruling.words, level: ruling.level });
  else console.log(`${decision}\n  ${oneLine(ruling.words)}`);
}

export function autopilot(context: Context, state: string | undefined): void {
  const rules = new Rules(context.home);
  if (state) rules.setAutopilot(state === "on");
  const { autopilot: on, problems } = rules.list();
  if (problems[0]) throw new Error(`Autopilot is off until the rules are mended. ${problemInWords(problems[0])}`);
  if (context.json) printJson({ autopilot: on });
  else console.log(on ? "Autopilot is on: what is rated low is allowed without asking." : "Autopilot is off.");
}
