import { NO_BRIDGE } from "@compa/client/node/failures";
import { visibleText } from "@compa/client/visible-text";
import { type Asking, askAndWait, replyText } from "../asking.ts";
import { checkBridge } from "../bridge-control.ts";
import { type Context, EXIT } from "../context.ts";
import { oneLine } from "../terminal/text.ts";

interface AskOptions {
  command?: string;
  question?: string;
  option?: string[];
  timeout?: number;
}

/** How long past the timeout the bridge has to report the expiry itself. */
const GRACE_MS = 3000;

function giveUp(): never {
  console.error('No answer. The bridge has stopped responding; run "compa doctor".');
  process.exit(EXIT.noAnswer);
}

function actionOf({ command, question, option = [] }: AskOptions): Asking["action"] {
  if (command?.trim()) return { kind: { case: "shell", value: { command, cwd: process.cwd() } } };
  if (!question?.trim()) throw new Error('Say what to ask: --command "make deploy" or --question "Which region?".');
  const choices = option.map((label) => ({ label }));
  return { kind: { case: "question", value: { items: [{ text: question, choices }] } } };
}

export async function ask(context: Context, options: AskOptions): Promise<void> {
  // Whatever ends this process early, a script must not take it for a yes.
  process.exitCode = EXIT.noAnswer;
  const action = actionOf(options);
  // A script must not stop at a question about versions.
  if (!(await checkBridge({ ...context, interactive: false }))) throw new Error(NO_BRIDGE);
  if (options.timeout) setTimeout(giveUp, options.timeout * 1000 + GRACE_MS).unref();
  const status = await askAndWait(context.home, { workspace: process.cwd(), action, timeoutSeconds: options.timeout });

  const answer = status?.answer;
  const reply = status ? replyText(status) : "";
  if (answer?.optionId === "deny" || answer?.optionId === "deny-option") {
    console.error(`Denied by ${oneLine(answer.by?.name ?? "")}${answer.text ? `: ${visibleText(answer.text)}` : "."}`);
    process.exitCode = EXIT.refused;
  } else if (options.command ? answer?.optionId === "allow" : reply) {
    // A script needs the reply exactly; only a terminal could be misled by it.
    console.log(process.stdout.isTTY ? visibleText(reply || "allow") : reply || "allow");
    process.exitCode = 0;
  } else {
    console.error(`No answer. ${oneLine(status?.reason ?? "The bridge went away and did not come back in time.")}`);
  }
}
