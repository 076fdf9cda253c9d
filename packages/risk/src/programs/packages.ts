import { type Call, joined, literal, say } from "../call.ts";
import { quote } from "../shell/fields.ts";
import { RISKY_TASK } from "../tables/packages.ts";
import { WRAPPING_VERBS } from "../tables/wrappers.ts";
import { options } from "./options.ts";

const SCRIPT_WORK = 100;
const RUNNER_OPTIONS =
  "-CwFnp= --prefix= --dir= --cwd= --workspace= --filter= --with= --python= --name= --package= -c! --call!";

/** Scripts that are being rated, so that one which calls itself ends. */
const running = new WeakMap<Call["assessment"], Set<string>>();

export function rateTaskName(call: Call, task: string): void {
  if (RISKY_TASK.test(task))
    say(call, "high", `Runs the task ${task}, which by its name changes something remote or deletes data`);
}

/** Whether it runs another command or one of the project's scripts. */
export function rateRunner(call: Call): boolean {
  const wrapping = WRAPPING_VERBS.get(call.name);
  if (!wrapping) return false;
  const before = options(call, RUNNER_OPTIONS, { stop: true });
  const [verb, ...rest] = before.operands;
  if (!verb) return false;
  if (wrapping.test(verb.text)) {
    say(call, "medium", `Runs a program through ${call.name}`);
    call.run(options(call, RUNNER_OPTIONS, { stop: true, args: rest }).operands);
    return true;
  }
  if (!/^(npm|pnpm|yarn|bun)$/.test(call.name)) return false;
  const isRun = /^run(-script)?$/.test(verb.text);
  const [task, ...args] = isRun ? options(call, RUNNER_OPTIONS, { stop: true, args: rest }).operands : before.operands;
  const name = task?.text === "t" ? "test" : (task?.text ?? "");
  if (!isRun && call.name === "npm" && !/^(test|start|stop|restart)$/.test(name)) return false;
  // These choose another package.json.
  const moved = call.args.some(({ text }) => /^(-[CwFr]|--(prefix|dir|cwd|workspaces?|filter)(=.*)?)$/.test(text));
  if (
    !moved &&
    runScript(
      call,
      name,
      joined(args.filter(({ text }) => text !== "--").map((arg) => ({ ...arg, text: quoted(arg.text) }))).text,
    )
  ) {
    return isRun;
  }
  if (isRun) say(call, "medium", `Runs the project's ${name} script`);
  if (isRun || call.name !== "npm") rateTaskName(call, name);
  if (!isRun && /^(rimraf|prisma|compa|vercel|wrangler|cdk|serverless|firebase)$/.test(name)) call.run(before.operands);
  return isRun;
}

function quoted(text: string): string {
  return quote(text).replace(/[$`"'();&|<>#]/g, "\\$&");
}

function runScript(call: Call, name: string, args: string): boolean {
  const { assessment, state } = call;
  assessment.spend(SCRIPT_WORK);
  const found = state.cwd ? assessment.facts.scripts(state.cwd) : undefined;
  if (!found?.scripts.has(name)) return false;
  const active = running.get(assessment) ?? new Set();
  running.set(assessment, active);
  for (const each of [name, `pre${name}`, `post${name}`]) {
    const code = found.scripts.get(each);
    const key = `${found.folder} ${each}`;
    if (code === undefined || active.has(key)) continue;
    say(call, "medium", `Runs the project's ${each} script: ${code}`);
    active.add(key);
    const text = each === name ? `${code} ${args}` : code;
    assessment.scripted("project", () => call.script(literal(text), { ...call.inherited, cwd: found.folder }));
    active.delete(key);
  }
  rateTaskName(call, name);
  return true;
}
