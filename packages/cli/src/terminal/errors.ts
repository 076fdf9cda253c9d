import { isBridgeGone, isNoBridge } from "@compa/client/node/failures";
import { visibleText } from "@compa/client/visible-text";
import { ConnectError } from "@connectrpc/connect";

/** An error as a person should read it. A bridge's message may quote an agent, so it is made safe to print. */
export function errorText(error: unknown): string {
  if (isBridgeGone(error) && !isNoBridge(error)) return 'The bridge went away. Start it again with "compa".';
  return visibleText(ConnectError.from(error).rawMessage);
}
