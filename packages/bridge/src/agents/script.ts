import type { AskRequest } from "@compa/proto/ask";
import { Code, ConnectError } from "@connectrpc/connect";
import { ALLOW, DENY, planOptions, questionOptions } from "../inbox/options.ts";
import { type Draft, LONGEST_WAIT_MS } from "../inbox/request.ts";
import { titleOf } from "../inbox/title.ts";

/** The request of `compa ask` or `compa demo`. */
export function scriptDraft({ action, workspace, reason, timeoutSeconds, demo }: AskRequest): Draft {
  const kind = action?.kind;
  if (!action || !kind?.case || (kind.case === "question" && kind.value.items.length === 0)) {
    throw new ConnectError("There is nothing to ask. Give a command or a question.", Code.InvalidArgument);
  }
  if (!(timeoutSeconds >= 0)) throw new ConnectError("Give a timeout of zero or more seconds.", Code.InvalidArgument);
  const approval = kind.case === "plan" ? planOptions() : [ALLOW, DENY];
  return {
    agent: "script",
    agentLabel: demo ? "Demo" : "Script",
    session: "",
    workspace,
    title: titleOf(action, workspace),
    reason,
    action,
    options: kind.case === "question" ? questionOptions(kind.value.items) : approval,
    demo,
    waitMs: Math.min(Math.ceil(timeoutSeconds * 1000) || LONGEST_WAIT_MS, LONGEST_WAIT_MS),
  };
}
