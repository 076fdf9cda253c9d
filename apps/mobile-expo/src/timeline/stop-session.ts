import { DrivenService } from "@compa/proto/driven";
import type { App } from "../state/app.ts";

/** Ends a driven session's agent, and all that it started. */
export function stopSession({ steering, link }: App, session: string, force = false): void {
  void steering.whileStopping(session, () =>
    link.connection.call(DrivenService.method.stopSession, { session, force }),
  );
}
