import { Scope } from "@compa/proto/device";
import { useAppState } from "../state/context.ts";

/** Why this device cannot do what takes the scope `drive`, such as "change rules". Empty if it can. */
export function useCannot(what: string): string {
  const device = useAppState(({ view }) => view.device);
  if (!device || device.scope === Scope.DRIVE) return "";
  const why = device.scope === Scope.WATCH ? "was paired to watch only" : "gives one-time answers only";
  return `This device ${why}, so it cannot ${what}. Settings says how to change that.`;
}
