import { toBinary } from "@bufbuild/protobuf";
import { AskRequestSchema, type AskService, type HookRequest } from "@compa/proto/ask";
import type { Request } from "@compa/proto/request";
import { ConnectError } from "@connectrpc/connect";
import type { Holds } from "../inbox/holds.ts";
import type { Inbox } from "../inbox/inbox.ts";
import { askerKey, requestId } from "../inbox/request.ts";
import type { Log } from "../log.ts";
import type { Handlers } from "../server/api.ts";
import type { HookReply } from "./adapter.ts";
import type { Adapters } from "./adapters.ts";
import { type Accepted, hookCall } from "./hook-call.ts";
import { checkNesting, parsePayload } from "./payload.ts";
import { scriptDraft } from "./script.ts";

interface Parts {
  inbox: Inbox;
  holds: Holds;
  adapters: Adapters;
  log: Log;
  now(): number;
  isAway(): boolean;
  onHook(agent: string): void;
}

type CallParts = Parameters<typeof hookCall>[3];

export function askService({ inbox, holds, adapters, log, now, isAway, onHook }: Parts): Handlers<typeof AskService> {
  async function run(input: HookRequest, parts: CallParts): Promise<HookReply | undefined> {
    const [agent = "", event = ""] = input.agent.split(":");
    const adapter = await adapters.get(agent);
    onHook(agent);
    const payload = parsePayload(input.payload);
    const handle = async (one: unknown) => adapter.hook(hookCall(input, event, checkNesting(one), parts));
    if (!input.batch || !Array.isArray(payload)) return handle(payload);
    // One event that cannot be read does not take the rest of its batch with it.
    const failures: unknown[] = [];
    for (const one of payload) await handle(one).catch((error) => failures.push(error));
    if (failures.length > 0) throw failures[0];
    return undefined;
  }

  return {
    async *hook(input, { signal }) {
      const answered: Request[] = [];
      let accept: (accepted: Accepted | undefined) => void = () => {};
      const accepting = new Promise<Accepted | undefined>((resolve) => (accept = resolve));
      const replying = run(input, { signal, now, isAway, accept, willDeliver: (request) => answered.push(request) });
      replying.then(
        () => accept(undefined),
        (error) => {
          // Nobody reads a hook's stderr, so this is where the owner can learn why no card came.
          if (error instanceof ConnectError) log.warn(`A hook was refused: ${error.rawMessage}`);
          accept(undefined);
        },
      );
      const accepted = await accepting;
      if (accepted) yield { event: { case: "accepted", value: accepted } };
      const { stdout = "", stderr, exitCode } = (await replying) ?? {};
      // An event may be the evidence that closes a card.
      if (!accepted) for (const session of adapters.takeReported()) holds.reviewSession(session);
      yield { event: { case: "output", value: stdout }, errorOutput: stderr, exitCode };
      if (!signal.aborted) for (const request of answered) inbox.markDelivered(request);
    },

    async *ask(input, { signal }) {
      const id = requestId("", askerKey(input.key, toBinary(AskRequestSchema, input)));
      const request = inbox.open(id, () => scriptDraft(input));
      const settling = holds.wait(request, { signal });
      yield { event: { case: "accepted", value: { requestId: id, expiresAt: request.expiresAt } } };
      const settled = await settling;
      if (!settled?.status) return;
      yield { event: { case: "settled", value: settled.status } };
      if (!signal.aborted) inbox.markDelivered(settled);
    },
  };
}
