// `npm run eval`: the tasks, one after another, against the model that Codra is set up to use.
import { parseArgs } from "node:util";
import { findHome } from "@compa/local/home";
import { chooseModel } from "../packages/agent/src/model/choose.ts";
import { readSettings } from "../packages/agent/src/settings.ts";
import { attempt, type Outcome } from "./attempt.ts";
import { TASKS } from "./tasks.ts";

const USAGE = "Usage: npm run eval -- [TASK...] [--model M] [--base-url U] [--minutes N] [--unsandboxed] [--json]";
/** Then the fault is the set-up's, and the other tasks would only repeat it. */
const ERRORS_IN_A_ROW = 2;

function row(
  name: string,
  result: string,
  { tokens, seconds, cost }: Pick<Outcome, "tokens" | "seconds" | "cost">,
): string {
  const figures = `${tokens.toLocaleString("en").padStart(11)} tokens ${seconds.toFixed(1).padStart(7)} s`;
  return `${name.padEnd(18)} ${result.padEnd(26)} ${figures}${cost === undefined ? "" : `  $${cost.toFixed(3)}`}`;
}

function totalOf(outcomes: Outcome[]) {
  const sum = (pick: (outcome: Outcome) => number): number => outcomes.reduce((total, each) => total + pick(each), 0);
  return {
    solved: sum(({ solved }) => Number(solved)),
    tasks: outcomes.length,
    tokens: sum(({ tokens }) => tokens),
    seconds: sum(({ seconds }) => seconds * 10) / 10,
    cost: outcomes.some(({ cost }) => cost !== undefined) ? sum(({ cost = 0 }) => cost) : undefined,
  };
}

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      model: { type: "string" },
      "base-url": { type: "string" },
      minutes: { type: "string", default: "10" },
      unsandboxed: { type: "boolean", default: false },
      json: { type: "boolean", default: false },
      help: { type: "boolean" },
    },
  });
  const names = TASKS.map(({ name }) => name);
  if (values.help) return console.log(`${USAGE}\nTasks: ${names.join(", ")}`);
  const unknown = positionals.find((name) => !names.includes(name));
  if (unknown) throw new Error(`There is no task "${unknown}". There are: ${names.join(", ")}.`);
  const timeoutMs = Number(values.minutes) * 60_000;
  if (!(timeoutMs > 0 && timeoutMs <= 86_400_000)) throw new Error("--minutes must be above 0, and at most 1440.");

  const env = {
    ...process.env,
    ...(values.model && { CODRA_MODEL: values.model }),
    ...(values["base-url"] && { CODRA_BASE_URL: values["base-url"] }),
  };
  // The user's own servers and hosts would make one run unlike another, and nobody watches this one.
  const { mcpServers: _servers, allowedHosts: _hosts, ...settings } = readSettings(findHome(), env);
  const model = chooseModel(settings, env).id;
  const tasks = TASKS.filter(({ name }) => positionals.length === 0 || positionals.includes(name));
  const say = values.json ? console.error : console.log;
  say(`Model: ${model}`);

  const outcomes: Outcome[] = [];
  for (const task of tasks) {
    const outcome = await attempt(task, { env, settings, timeoutMs, unsandboxed: values.unsandboxed });
    outcomes.push(outcome);
    const { solved, ended, error } = outcome;
    say(row(task.name, `${solved ? "solved" : "failed"}${ended === "end_turn" ? "" : ` (${ended})`}`, outcome));
    if (error) say(`  ${error}`);
    if (outcomes.slice(-ERRORS_IN_A_ROW).filter((each) => each.error).length === ERRORS_IN_A_ROW) {
      throw new Error(`Stopped after ${ERRORS_IN_A_ROW} errors in a row, so there is no score.`);
    }
  }
  const total = totalOf(outcomes);
  say(row("Total", `${total.solved} of ${total.tasks} solved`, total));
  if (values.json) console.log(JSON.stringify({ model, ...total, outcomes }));
  if (outcomes.some(({ error }) => error)) process.exitCode = 1;
}

await main().catch((error: unknown) => {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 2;
});
