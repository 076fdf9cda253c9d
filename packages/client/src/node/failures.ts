import { codeOf } from "@compa/local/errors";
import { Code, ConnectError } from "@connectrpc/connect";

export const NO_BRIDGE = 'No bridge is running. Start one with "compa".';
/** No token or socket file yet, or a socket that a dead bridge left behind. */
const NOBODY_LISTENS = new Set(["ENOENT", "ECONNREFUSED"]);
const LINK_BROKE = new Set(["ECONNRESET", "EPIPE"]);

function systemCode(error: unknown): string {
  return error instanceof Error ? codeOf(error) || systemCode(error.cause) : "";
}

/** Nothing listens on the local socket, so the call was not delivered. */
export function isNoBridge(error: unknown): boolean {
  return NOBODY_LISTENS.has(systemCode(error));
}

/** The bridge is not there, is shutting down, or went away during the call. Trying again later may work. */
export function isBridgeGone(error: unknown): boolean {
  return (
    isNoBridge(error) ||
    LINK_BROKE.has(systemCode(error)) ||
    (error instanceof ConnectError && error.code === Code.Unavailable)
  );
}
