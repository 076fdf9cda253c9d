import { createHash } from "node:crypto";
import { toBinary } from "@bufbuild/protobuf";
import { AskRequestSchema, type AskService, type HookRequest } from "@compa/proto/ask";
import type { Request } from "@compa/proto/request";
import { Code, ConnectError } from "@connectrpc/connect";
import { BRIEF_HOLD_MS } from "../inbox/desk.ts";
import type { Asker, Holds } from "../inbox/holds.ts";
import type { Inbox } from "../inbox/inbox.ts";
import type { Log } from "../log.ts";
import type { Handlers } from "../server/api.ts";
import { Adapters } from "./adapters.ts";
import { parsePayload } from "./payload.ts";
import { scriptDraft } from "./script.ts";

interface Parts {
  inbox: Inbox;
  holds: Holds;
  log: Log;
  onHook(agent: string): void;
}

/**
 * The same call always names the same request, so it can be repeated after a restart. The content is part of the
 * name so that no answer can ever reach a call that asks for something else.
 */
function requestId(key: string, content: string | Uint8Array): string {
  if (!key) throw new ConnectError("The call has no key. Send a new random one with each.", Code.InvalidArgument);
  return createHash("sha256").update(JSON.stringify(key)).update(content).digest("hex").slice(0, 16);
}

export function askService({ inbox, holds, log, onHook }: Parts): Handlers<typeof AskService> {
  const adapters = new Adapters();

  async function* hold<Last>(request: Request, asker: Asker, last: (settled: Request) => Last, patienceMs = 0) {
    const settling = holds.wait(request, asker);
    const value = { requestId: request.id, expiresAt: request.expiresAt, patienceMs };
    yield { event: { case: "accepted" as const, value } };
    const settled = await settling;
    if (!settled) return;
    yield { event: last(settled) };
    if (!asker.signal.aborted) inbox.markDelivered(settled);
  }

  async function* hook({ key, agent, payload, environment, startedAt }: HookRequest, signal: AbortSignal) {
    const adapter = await adapters.get(agent);
    onHook(agent);
    const handled = adapter.handle({ payload: parsePayload(payload), environment, startedAt });
    const printing = (value: string) => ({ case: "output" as const, value });
    if (handled.kind === "report") {
      holds.reviewSession(handled.session);
      yield { event: printing("") };
      return;
    }
    const { draft, output, look, explainExit, mayHidePrompt } = handled;
    const request = inbox.open(requestId(key, payload), () => ({ ...draft(), agent }));
    const patienceMs = mayHidePrompt ? BRIEF_HOLD_MS : 0;
    yield* hold(request, { signal, look, explainExit }, (settled) => printing(output(settled)), patienceMs);
  }

  return {
    async *hook(input, { signal }) {
      try {
        yield* hook(input, signal);
      } catch (error) {
        // Nobody reads a hook's stderr, so this is where the owner can learn why no card came.
        if (error instanceof ConnectError) log.warn(`A hook was refused: ${error.rawMessage}`);
        throw error;
      }
    },
    ask(input, { signal }) {
      const request = inbox.open(requestId(input.key, toBinary(AskRequestSchema, input)), () => scriptDraft(input));
      return hold(request, { signal }, ({ status }) => ({ case: "settled" as const, value: status ?? {} }));
    },
  };
}
