import { RuleDecision, RuleKind, RuleService } from "@compa/proto/rule";
import { createClient } from "@connectrpc/connect";
import { expect } from "vitest";
import { localTransport } from "./harness.ts";

/** It is only ever rated. */
export const CRITICAL = "compa stop";

/** What a person does to the gate, on one bridge. */
export function guardRig(bridge) {
  const rules = createClient(RuleService, localTransport(bridge.home, bridge.home.ownerToken));
  return {
    rule: (decision, pattern, kind = "SHELL") =>
      rules.addRule({ rule: { decision: RuleDecision[decision], kind: RuleKind[kind], pattern } }),
    pause: (paused) => bridge.owner.inbox.setPaused({ paused }),
    decisions: async () => (await bridge.owner.inbox.listDecisions({})).requests,
    /** Waits until the only card is one that is held for this reason. */
    async held(because) {
      const heldBecause = expect.stringContaining(because);
      await expect.poll(() => bridge.pending(), { timeout: 10_000, interval: 10 }).toMatchObject([{ heldBecause }]);
      return (await bridge.pending())[0];
    },
  };
}
