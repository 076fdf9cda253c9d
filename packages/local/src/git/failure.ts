import { ConnectError } from "@connectrpc/connect";
import { messageOf } from "../errors.ts";
import { refusal } from "../refusal.ts";
import { GitMissing } from "./git.ts";

export function rethrowGitFailure(error: unknown): never {
  if (error instanceof ConnectError) throw error;
  if (error instanceof GitMissing) throw refusal("This needs git. Install it, and restart the bridge.");
  throw refusal("Git could not do that. Look at the repository at the desk.", messageOf(error));
}
