import type { BridgeService } from "@compa/proto/bridge";
import type { Devices } from "../devices/index.ts";
import type { Inbox } from "../inbox/inbox.ts";
import type { Presence } from "../inbox/presence.ts";
import { checkWhole } from "../journal/database.ts";
import type { Handlers } from "../server/api.ts";
import type { Listener } from "../server/listener.ts";
import type { Sessions } from "../sessions/sessions.ts";
import type { Upkeep } from "../upkeep/upkeep.ts";
import type { Core } from "./core.ts";

const CHECK_AGAIN_MS = 10_000;

/** When each agent's hook, and any other machine, last got through. */
export interface Arrivals {
  lastHookAt: Record<string, number>;
  lastVisitAt: number;
}

interface Given extends Pick<Core, "database" | "log" | "now"> {
  version: string;
  inbox: Inbox;
  presence: Presence;
  sessions: Sessions;
  devices: Devices;
  listener: Listener;
  arrivals: Arrivals;
  upkeep(): Promise<Upkeep>;
  stop(): void;
}

/** The owner's calls about the bridge as a whole. */
export function bridgeService(given: Given): Handlers<typeof BridgeService> {
  const { database, log, now, version, inbox, presence, sessions, devices, listener, arrivals, upkeep, stop } = given;
  let checkedAt = 0;
  return {
    getStatus() {
      const { away, paused } = presence;
      const [pending, { pid }] = [inbox.pending().length, process];
      const drivenTurns = sessions.all().filter(({ record, busy }) => record.driven && busy).length;
      return { pid, port: listener.port, version, pending, away, paused, drivenTurns };
    },
    async getDiagnostics() {
      // `compa doctor` calls once for each agent.
      if (Math.abs(now() - checkedAt) > CHECK_AGAIN_MS) {
        checkWhole(database);
        checkedAt = now();
      }
      const addresses = await devices.addresses();
      return { onNetwork: listener.onNetwork, addresses, ...arrivals, problems: log.problems };
    },
    stop() {
      setImmediate(stop);
      return {};
    },
    listSettings: async ({ name }) => ({ settings: (await upkeep()).preferences.list(name) }),
    async changeSetting({ name, value }) {
      (await upkeep()).change(name, value);
      return {};
    },
    checkDesktop: async () => (await upkeep()).checkDesktop(),
  };
}
