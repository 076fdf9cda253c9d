import { NOTE_KEY, TAKES_NOTE_KEY } from "@compa/local/contracts/acp-meta";
import { type Action, Effect, type Option } from "@compa/proto/request";
import * as z from "zod/mini";
import { readPayload } from "../agents/payload.ts";
import { chosenOption, option } from "../inbox/options.ts";
import type { Card } from "./card.ts";
import { lenient } from "./content.ts";
import { isDescribed, proposedAction, reasonOf, type ToolCall, toolCall } from "./tool-call.ts";

const agentOption = z.object({ optionId: z.string(), name: z.string(), kind: z.string() });
const permissionRequest = z.object({
  toolCall,
  options: z.array(agentOption),
  _meta: lenient(z.object({ [TAKES_NOTE_KEY]: z.boolean() })),
});

/** By kind, since agents differ in ids and order. The one-time ones are first, which makes them the main buttons. */
const KINDS = [
  { kind: "allow_once", id: "allow", label: "Allow", forPlan: "Approve", effect: Effect.ALLOW, lasting: false },
  { kind: "reject_once", id: "deny", label: "Deny", forPlan: "Send back", effect: Effect.DENY, lasting: false },
  { kind: "allow_always", id: "allow-always", effect: Effect.ALLOW, lasting: true },
  { kind: "reject_always", id: "deny-always", effect: Effect.DENY, lasting: true },
];

interface Offer {
  ours: Option;
  theirs: string;
}

function offers(options: z.infer<typeof agentOption>[], isPlan: boolean): Offer[] {
  return KINDS.flatMap(({ kind, id, label, forPlan, effect, lasting }) => {
    const alike = options.filter((given) => given.kind === kind);
    return alike.map(({ optionId, name }, index) => {
      // Our own word would hide how two of a kind differ, or how far a lasting one goes.
      const plain = alike.length === 1 ? (isPlan ? forPlan : label) : undefined;
      const scope = lasting ? `The agent decides what this covers, and for how long. It calls it: ${name}` : "";
      const detail = scope || (isPlan && effect === Effect.ALLOW && name !== plain ? name : "");
      const ours = option(index === 0 ? id : `${id}-${index + 1}`, plain ?? name, effect, detail);
      return { ours: { ...ours, lasting }, theirs: optionId };
    });
  });
}

/** `complete` adds what earlier updates said of the call, since a request may name little but its id. */
export function permissionCard(params: unknown, workspace: string, complete: (call: ToolCall) => ToolCall): Card {
  const { toolCall: asked, options, _meta } = readPayload(permissionRequest, params);
  const offered = (action?: Action): Offer[] => offers(options, action?.kind.case === "plan");
  return {
    draft() {
      const call = complete(asked);
      const action = proposedAction(call, workspace);
      const ours = offered(action).map((offer) => offer.ours);
      const honest = isDescribed(call) ? ours : ours.filter(({ effect }) => effect === Effect.DENY);
      return { action, options: honest, reason: reasonOf(call, action) };
    },
    reply(request) {
      const chosen = chosenOption(request);
      const offer = offered(request.action).find(({ ours }) => ours.id === chosen?.id);
      if (!offer) return {};
      const note = offer.ours.effect === Effect.DENY ? request.status?.answer?.text.trim() : undefined;
      const outcome = { outcome: "selected", optionId: offer.theirs };
      if (note && _meta?.[TAKES_NOTE_KEY]) return { result: { outcome, _meta: { [NOTE_KEY]: note } } };
      return { result: { outcome }, note };
    },
  };
}
