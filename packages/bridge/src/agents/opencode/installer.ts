import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Home } from "@compa/local/home";
import { defineInstaller, type OptionalEdits } from "../install/define-installer.ts";
import { nodeAt } from "../install/json-path.ts";
import { jsonValue } from "../install/json-value.ts";
import { packagePointerPath } from "../install/launcher.ts";
import { pluginFile } from "../install/plugin-file.ts";
import { readSettings } from "../install/settings-file.ts";
import { isOnPath } from "../presence.ts";
import { opencode } from "./agent.ts";
import { COMMAND_RULES, EDIT_RULES, isOurRule } from "./ask-rules.ts";

interface Offer extends Pick<OptionalEdits, "why" | "question"> {
  rules: string[];
  /** The names under which the person may have a rule of their own. */
  theirs: string[];
}

const OFFERS: Offer[] = [
  {
    why: "OpenCode runs commands without asking, so there will be no cards for them.",
    question: "Make it ask before commands?",
    rules: COMMAND_RULES,
    theirs: ["bash", "shell"],
  },
  {
    why: "OpenCode edits files without asking, so there will be no cards for edits.",
    question: "Make it ask before edits?",
    rules: EDIT_RULES,
    theirs: ["edit", "write", "patch", "apply_patch", "multiedit"],
  },
];

function folder(): string {
  return resolve(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode");
}

/** Whether a rule of ours could loosen or replace something in this text. */
function hasSay(text: string, { theirs }: Offer): boolean {
  if (nodeAt(text, ["permissions"])) return true;
  return ["permission", "tools"].some((setting) => {
    const node = nodeAt(text, [setting]);
    if (node && node.type !== "object") return true;
    return node?.children?.some(({ children: [name, value] = [] }) => {
      const isOurs = isOurRule(name?.value, value?.value);
      return !isOurs && (theirs.includes(name?.value) || /[*?]/.test(name?.value));
    });
  });
}

function offers(): OptionalEdits[] {
  const [json, jsonc] = [join(folder(), "opencode.json"), join(folder(), "opencode.jsonc")];
  const target = existsSync(jsonc) && !existsSync(json) ? jsonc : json;
  const isUndecided = (offer: Offer): boolean =>
    [join(folder(), "config.json"), json, jsonc].every((file) => !readSettings(file, (text) => hasSay(text, offer)));
  // Both files are listed so that `disconnect` finds our rules, whichever exist by then.
  return [json, jsonc].flatMap((file) =>
    OFFERS.map((offer) => ({
      why: offer.why,
      question: offer.question,
      edits: offer.rules.map((rule) => jsonValue({ file, path: ["permission", rule], value: "ask" })),
      isRelevant: () => file === target && isUndecided(offer),
    })),
  );
}

const BUNDLE = "opencode-plugin.cjs";

function pluginExport(home: Home): string {
  return `let guard;
try {
  const folder = readFileSync(${JSON.stringify(packagePointerPath(home))}, "utf8");
  guard = createRequire(import.meta.url)(join(folder, "${BUNDLE}")).guard;
} catch {
  // Code Compa has been removed.
}
export default { id: "compa", server: async () => ({}), setup: async () => {}, ...guard, ...compa?.plugin(home) };`;
}

export const openCodeInstaller = defineInstaller({
  agent: opencode,
  isPresent: () => existsSync(folder()) || isOnPath("opencode"),
  edits: (home) => [pluginFile(home, join(folder(), "plugins", "compa.js"), BUNDLE, pluginExport(home))],
  optional: offers,
  notes: ["Cards come only for what its permission rules make it ask."],
});
