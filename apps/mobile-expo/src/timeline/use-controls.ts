import { type Controls, DrivenService } from "@compa/proto/driven";
import type { Session } from "@compa/proto/session";
import { useCallback } from "react";
import { useApp } from "../state/context.ts";
import { type Fetched, useFetched } from "../ui/fetched.tsx";
import { useCannot } from "../ui/scope.ts";

/** The modes, models and commands of a driven session, for a device that may use them. */
export function useControls(session: Session | undefined): Fetched<Controls | undefined> {
  const { link } = useApp();
  const cannot = useCannot("drive");
  const id = session?.driven && !cannot ? session.id : undefined;
  return useFetched(
    useCallback(
      async () =>
        id ? (await link.connection.call(DrivenService.method.getControls, { session: id })).controls : undefined,
      [link, id],
    ),
    session?.driven?.controlsRevision,
  );
}
