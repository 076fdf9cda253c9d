import { Code, ConnectError } from "@connectrpc/connect";
import { GitMissing } from "./git.ts";

/** For what cannot be done as things stand. `output` is the end of what a program printed. */
export function refusal(sentence: string, output = ""): ConnectError {
  return new ConnectError(output ? `${sentence}\n\n${output}` : sentence, Code.FailedPrecondition);
}

export function explained(error: unknown): never {
  if (error instanceof ConnectError) throw error;
  if (error instanceof GitMissing) throw refusal("This needs git. Install it, and restart the bridge.");
  throw refusal(
    "Git could not do that. Look at the repository at the desk.",
    error instanceof Error ? error.message : "",
  );
}

export function counted(amount: number, one: string, several = `${one}s`): string {
  return `${amount.toLocaleString("en")} ${amount === 1 ? one : several}`;
}
