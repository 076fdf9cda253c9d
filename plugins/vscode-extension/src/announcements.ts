import { requestHeading } from "@compa/cli/terminal/request-text";
import { isBusy } from "@compa/client";
import { Level } from "@compa/proto/request";
import { SessionState } from "@compa/proto/session";
import * as vscode from "vscode";
import type { AgentNews } from "./agent-news.ts";
import { riskLines } from "./answering.ts";
import { plainText } from "./plain-text.ts";
import type { WindowState } from "./window-state.ts";

/** A notification cannot be taken back, so a burst of requests makes only one. */
const QUIET_MS = 3000;

/** Tells the person, and the buddy, of new requests and finished turns. */
export function announce(state: WindowState, tell: (news: AgentNews) => void): vscode.Disposable {
  let known = new Set<string>();
  let busy = new Set<string>();
  let notifiedAt = 0;
  return state.onChange(() => {
    if (!state.linked) return;
    for (const { id, state: now, agentLabel } of state.sessions) {
      if (busy.has(id) && now === SessionState.DONE) tell({ kind: "done", agentLabel });
    }
    for (const request of state.pending.filter(({ id }) => !known.has(id))) {
      tell({ kind: (request.risk?.level ?? 0) >= Level.HIGH ? "risky" : "waiting", agentLabel: request.agentLabel });
      if (Date.now() - notifiedAt < QUIET_MS || !vscode.workspace.getConfiguration("compa").get("showNotifications"))
        continue;
      notifiedAt = Date.now();
      void vscode.window
        .showInformationMessage(
          [plainText(requestHeading(request)), ...riskLines(request).slice(0, 1)].join(". "),
          "Review",
        )
        .then((choice) => choice && vscode.commands.executeCommand("compa.review", { id: request.id }));
    }
    known = new Set(state.pending.map(({ id }) => id));
    busy = new Set(state.sessions.filter(isBusy).map(({ id }) => id));
  });
}
