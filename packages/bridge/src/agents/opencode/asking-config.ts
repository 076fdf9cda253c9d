// OpenCode asks only where its config says so. A driven session gets rules that come last, and so win.
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { parse } from "jsonc-parser";
import * as z from "zod/mini";
import { lenient } from "../../acp/content.ts";

const ASKED = ["bash", "shell", "edit", "webfetch"];
const NAMES = ["config.json", "opencode.json", "opencode.jsonc"];

const effects = z.union([z.string(), z.record(z.string(), z.string())]);
const anyFields = z.record(z.string(), z.unknown());
const config = z.looseObject({
  permission: lenient(z.union([z.string(), z.record(z.string(), effects)])),
  permissions: lenient(z.array(z.object({ action: z.string(), resource: z.string(), effect: z.string() }))),
  tools: lenient(z.record(z.string(), z.boolean())),
  agent: lenient(z.record(z.string(), z.looseObject({ permission: lenient(anyFields) }))),
});

type Config = z.infer<typeof config>;
type Rule = NonNullable<Config["permissions"]>[number];

const readConfig = (text = ""): Config => config.safeParse(parse(text.trim())).data ?? {};

function rulesOf({ permission = {}, permissions = [], tools = {} }: Config): Rule[] {
  const switchedOff = Object.keys(tools).flatMap((name) => (tools[name] ? [] : [[name, "deny"] as const]));
  const named = [...switchedOff, ...Object.entries(typeof permission === "string" ? { "*": permission } : permission)];
  const rules = named.flatMap(([action, given]) => {
    const byResource = Object.entries(typeof given === "string" ? { "*": given } : given);
    return byResource.map(([resource, effect]) => ({ action, resource, effect }));
  });
  return [...rules, ...permissions];
}

/** In the order in which OpenCode reads them. */
function configFiles({ XDG_CONFIG_HOME, HOME, OPENCODE_CONFIG, OPENCODE_CONFIG_DIR }: NodeJS.ProcessEnv, at: string) {
  const above: string[] = [];
  for (let folder = at; folder !== above[0]; folder = dirname(folder)) above.unshift(folder);
  const inFolders = (folders: string[]): string[] =>
    folders.flatMap((folder) => NAMES.map((name) => join(folder, name)));
  return [
    ...inFolders([join(XDG_CONFIG_HOME || join(HOME || homedir(), ".config"), "opencode")]),
    ...(OPENCODE_CONFIG ? [OPENCODE_CONFIG] : []),
    ...inFolders([...above, ...above.map((folder) => join(folder, ".opencode"))]).filter(
      (file) => !file.endsWith("config.json"),
    ),
    ...inFolders(OPENCODE_CONFIG_DIR ? [OPENCODE_CONFIG_DIR] : []),
  ];
}

/** Everything asks, but what the person's own rules deny stays denied. */
function askingRules(tool: string, theirs: Rule[]): Record<string, string> {
  const rules = new Map([["*", "ask"]]);
  for (const { action, resource, effect } of theirs) {
    const name = action === "bash" && tool === "shell" ? "bash" : tool;
    if (action.endsWith("*") ? !name.startsWith(action.replace(/\*+$/, "")) : action !== name) continue;
    rules.delete(resource);
    rules.set(resource, effect === "deny" ? "deny" : "ask");
  }
  return Object.fromEntries(rules);
}

export async function askingEnvironment(given: NodeJS.ProcessEnv, workspace: string): Promise<NodeJS.ProcessEnv> {
  const texts = await Promise.all(configFiles(given, workspace).map((file) => readFile(file, "utf8").catch(() => "")));
  const own = readConfig(given.OPENCODE_CONFIG_CONTENT);
  const theirs = [...texts.map((text) => readConfig(text)), own].flatMap(rulesOf);
  // Under names that no config has, since a rule with a known name would take that one's place in the order.
  const ours = Object.fromEntries(ASKED.map((tool) => [`${tool}**`, askingRules(tool, theirs)]));
  const permission = { ...(typeof own.permission === "string" ? { "*": own.permission } : own.permission), ...ours };
  // Our rule would otherwise also come after the one by which plan mode refuses edits.
  const plansOnly = { "edit**": { "*": "deny", "*plans/*.md": "ask" } };
  const plan = { ...own.agent?.plan, permission: { ...own.agent?.plan?.permission, ...plansOnly } };
  return { OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...own, permission, agent: { ...own.agent, plan } }) };
}
