// A session's way to a terminal and back.

import { PLATFORM } from "@compa/local/platform";
import { commandOf, listProcesses } from "@compa/local/processes/family";
import { quoted } from "@compa/local/text/quoted";
import { Code, ConnectError } from "@connectrpc/connect";
import type { SessionRecord } from "../sessions/record.ts";
import type { Drivable } from "./catalogue.ts";

/** PowerShell also ends a string at a curly quote. */
const forPowerShell = (word: string): string => `'${word.replace(/['\u2018-\u201b]/g, "$&$&")}'`;

/** The command that opens the session at the desk, in the mode that it is in. */
export function deskCommand(
  { label, driving: { desk } }: Drivable,
  record: SessionRecord,
  platform = PLATFORM,
): string {
  const { workspace, nativeId, driven = record.parked } = record;
  // An id is the agent's word and a folder's name anyone's, and neither may act as an option or on the terminal.
  if (!desk || !driven?.begun || !/^\w[\w.:-]*$/.test(nativeId) || /\p{Cc}/u.test(workspace)) {
    throw new ConnectError(
      `This ${label} session cannot be opened in a terminal. Go on with it here.`,
      Code.FailedPrecondition,
    );
  }
  const [, modeArgs = []] = Object.entries(desk.modeArgs).find(([mode]) => mode === driven.mode) ?? [];
  const command = [desk.program, desk.resume, nativeId, ...modeArgs].join(" ");
  if (!platform.posix) return `Set-Location -LiteralPath ${forPowerShell(workspace)}; if ($?) { ${command} }`;
  // Between single quotes, fish reads a backslash otherwise than the rest do.
  return `cd ${workspace.split("\\").map(quoted).join("\\\\")} && ${command}`;
}

/** Whether a process was started with that command. It is the only sign of an agent that is not connected. */
export async function isOpenAtDesk({ driving: { desk } }: Drivable, nativeId: string): Promise<boolean> {
  if (!desk) return false;
  for (const running of await listProcesses()) {
    const line = `${await commandOf(running)} `.replaceAll("=", " ");
    if (line.includes(` ${desk.resume} ${nativeId} `)) return true;
  }
  return false;
}
