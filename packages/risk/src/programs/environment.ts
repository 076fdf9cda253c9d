import { type Arg, type Call, type Site, say } from "../call.ts";
import { SECRET_WORD } from "../tables/paths.ts";
import {
  COMMAND_VARIABLE,
  COSMETIC_SETTING,
  INJECTING_VARIABLE,
  MODE_SETTING,
  OWN_VARIABLE,
  SUPERVISION_VARIABLE,
} from "../tables/variables.ts";

/** With `exported`, programs will see it. */
export function rateSetting(site: Site & Pick<Call, "script">, name: string, value: Arg, exported: boolean): void {
  if (value.known && COSMETIC_SETTING.test(`${name}=${value.text}`)) return;
  if (!exported && OWN_VARIABLE.test(name)) return;
  const text = `Sets ${name}, which may change what a program does`;
  if (value.known && MODE_SETTING.test(`${name}=${value.text}`)) {
    site.assessment.addForLevel({ level: "medium", text, range: site.range });
    return;
  }
  site.assessment.markOdd(text);
  if (SUPERVISION_VARIABLE.test(name)) say(site, "critical", `Sets ${name}, which can switch supervision off`);
  else if (INJECTING_VARIABLE.test(name)) say(site, "high", `Sets ${name}, which loads code into other programs`);
  else say(site, "medium", text);
  if (COMMAND_VARIABLE.test(name)) site.script(value);
}

export function printEnvironment(call: Call): void {
  const names = call.args.filter((arg) => !arg.text.startsWith("-"));
  const secret = names.find((arg) => SECRET_WORD.test(arg.text));
  if (secret || names.length === 0) call.assessment.seen.add("environment");
  if (secret) say(call, "high", `Prints the secret in $${secret.text}`, secret);
  else say(call, "medium", "Prints environment variables, which may hold secrets");
}
