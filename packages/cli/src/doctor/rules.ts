import { problemInWords, Rules } from "@compa/bridge/rules";
import type { Context } from "../context.ts";
import { count } from "../terminal/text.ts";
import { type Finding, ok, problem } from "./finding.ts";

export function checkRules({ home }: Context): Finding[] {
  const { rules, autopilot, problems } = new Rules(home).list(process.cwd());
  if (problems.length === 0)
    return [ok("rules", `${count(rules.length, "rule")}; autopilot is ${autopilot ? "on" : "off"}.`)];
  return problems.map((each) => problem("rules", `${problemInWords(each)} Every action asks until that is mended.`));
}
