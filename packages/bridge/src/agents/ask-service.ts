import { toBinary } from "@bufbuild/protobuf";
import { AskRequestSchema, type AskService, type HookRequest } from "@compa/proto/ask";
import type { Request } from "@compa/proto/request";
import { ConnectError } from "@connectrpc/connect";
import type { Holds } from "../inbox/holds.ts";
import type { Inbox } from "../inbox/inbox.ts";
import type { Intake } from "../inbox/intake.ts";
import { askerKey, requestId } from "../inbox/request.ts";
import type { Log } from "../log.ts";
import type { Handlers } from "../server/api.ts";
import type { SessionHandle } from "../sessions/handle.ts";
import type { HookReply } from "./adapter.ts";
import type { Adapters } from "./adapters.ts";
import { type Accepted, hookCall } from "./hook-call.ts";
import { checkNesting, parsePayload } from "./payload.ts";
import { scriptDraft } from "./script.ts";

interface Parts {
  inbox: Inbox;
  intake: Intake;
  holds: Holds;
  adapters: Adapters;
  log: Log;
  now(): number;
  isAway(): boolean;
  onHook(agent: string): void;
}

type CallParts = Parameters<typeof hookCall>[3];

export function askService({
  inbox,
  intake,
  holds,
  adapters,
  log,
  now,
  isAway,
  onHook,
}: Parts): Handlers<typeof AskService> {
  async function run(input: HookRequest, parts: CallParts): Promise<HookReply | undefined> {
    const [agent = "", event = ""] = input.agent.split(":");
    await adapters.get(agent);
    onHook(agent);
    const payload = parsePayload(input.payload);
    const handle = async (one: unknown) => adapters.hook(agent, hookCall(input, event, checkNesting(one), parts));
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
      const news: Accepted[] = [];
      let wake = (): void => {};
      let ended = false;
      let waited = false;
      const accept = (accepted: Accepted): void => {
        waited ||= !accepted.provisional;
        news.push(accepted);
        wake();
      };
      let reported: { session: SessionHandle; before: Promise<void> } | undefined;
      const reportsOn = (session: SessionHandle): void => {
        reported ??= { session, before: session.turnSaved };
      };
      const willDeliver = (request: Request): void => void answered.push(request);
      const replying = run(input, { signal, now, isAway, accept, willDeliver, reportsOn });
      void replying
        .catch((error) => {
          // Nobody reads a hook's stderr, so this is where the owner can learn why no card came.
          if (error instanceof ConnectError) log.warn(`A hook was refused: ${error.rawMessage}`);
        })
        .finally(() => {
          ended = true;
          wake();
        });
      while (!ended || news.length > 0) {
        const value = news.shift();
        if (value) yield { event: { case: "accepted", value } };
        else await new Promise<void>((resolve) => (wake = resolve));
      }
      const { stdout = "", stderr, exitCode } = (await replying) ?? {};
      // An event may be the evidence that closes a card.
      if (!waited) for (const session of adapters.takeReported()) holds.reviewSession(session);
      // Whatever is changed after the hook that starts or ends a turn then falls on the right side of that.
      const saving = reported?.session.turnSaved;
      if (!waited && !input.batch && saving !== reported?.before) await saving;
      yield { event: { case: "output", value: stdout }, errorOutput: stderr, exitCode };
      if (!signal.aborted) for (const { id } of answered) inbox.markDelivered(id);
    },

    async *ask(input, { signal }) {
      const id = requestId("", askerKey(input.key, toBinary(AskRequestSchema, input)));
      const admitted = await intake.open(id, () => scriptDraft(input));
      const settling = holds.wait(inbox.get(id), { signal });
      yield { event: { case: "accepted", value: { requestId: id, expiresAt: admitted.request.expiresAt } } };
      const settled = await settling.then((request) => request && intake.release(request, admitted));
      if (!settled?.status) return;
      yield { event: { case: "settled", value: settled.status } };
      if (!signal.aborted) inbox.markDelivered(id);
    },
  };
}
