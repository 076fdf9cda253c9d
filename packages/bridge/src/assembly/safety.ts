import { lazy } from "@compa/serve/lazy";
import type { Checkpoints } from "../checkpoints/checkpoints.ts";
import type { Stores } from "../checkpoints/stores.ts";
import type { Inbox } from "../inbox/inbox.ts";
import { Intake } from "../inbox/intake.ts";
import type { Presence } from "../inbox/presence.ts";
import type { Sessions } from "../sessions/sessions.ts";
import type { Core } from "./core.ts";

interface Given extends Core {
  inbox: Inbox;
  presence: Presence;
  ratingThread: string;
  sessions(): Sessions;
}

/** The rating, the rules and the checkpoints, each loaded when it is first needed. */
export function assembleSafety(given: Given): { intake: Intake; checkpoints(): Promise<Checkpoints> } {
  const { home, database, settings, api, log, now, signal, onStop, inbox, presence, ratingThread, sessions } = given;
  const rules = lazy(async () => new (await import("../rules/rules.ts")).Rules(home, now));
  api.addLazily("RuleService", async () => (await import("../rules/rule-service.ts")).serveRules(api, await rules()));
  let stores: Stores | undefined;
  onStop(() => stores?.idle());
  const checkpoints = lazy(async () => {
    const { Checkpoints } = await import("../checkpoints/checkpoints.ts");
    const loaded = new Checkpoints({ compaHome: home.dir, database, settings, log, now, signal });
    stores = loaded.stores;
    return loaded;
  });
  api.addLazily("CheckpointService", async () => {
    const { serveCheckpoints } = await import("../checkpoints/checkpoint-service.ts");
    serveCheckpoints(api, await checkpoints(), sessions(), now);
  });
  const policy = lazy(async () => {
    const { Policy } = await import("../policy/policy.ts");
    const parts = { compaHome: home.dir, ratingThread, isPaused: () => presence.paused };
    return new Policy({ ...parts, rules: await rules(), checkpoints: await checkpoints() });
  });
  return { intake: new Intake({ inbox, log, policy, checkpoints }), checkpoints };
}
