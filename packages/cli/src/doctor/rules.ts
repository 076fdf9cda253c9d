import { problemInWords, RULE_AGENTS, Rules } from "@compa/bridge/rules";
import type { Context } from "../context.ts";
import { count } from "../terminal/text.ts";
import { type Finding, ok, problem, warning } from "./finding.ts";

export function checkRules({ home }: Context): Finding[] {
  const { rules, autopilot, problems } = new Rules(home).list(process.cwd());
  if (problems.length > 0) {
    return problems.map((each) => problem("rules", `${problemInWords(each)} Every action asks until that is mended.`));
  }
  const idle = rules.filter(({ agent }) => agent && !RULE_AGENTS.includes(agent));
  return [
    ok("rules", `${count(rules.length, "rule")}; autopilot is ${autopilot ? "on" : "off"}.`),
    ...idle.map(({ file, line, agent }) =>
      warning(
        "rules",
        problemInWords({ file, line, text: `There is no agent "${agent}", so this rule never applies.` }),
      ),
    ),
  ];
}
