import { z } from "zod";
import { type Delivery, deliveryOf, post, type Reply, TTL_SECONDS } from "./delivery.ts";
import { APP_NAME, fixedText, type Topic } from "./news.ts";

/** The Android channel that the app makes. */
const CHANNEL = "agents";

/** A ticket and a receipt look alike. */
const Verdict = z.object({
  status: z.enum(["ok", "error"]),
  id: z.string().max(100).optional(),
  details: z
    .object({
      error: z
        .string()
        .regex(/^\w{1,50}$/)
        .optional(),
    })
    .optional(),
});
const Tickets = z.object({ data: z.tuple([Verdict]) });
const Receipts = z.object({ data: z.record(z.string(), Verdict) });

function call(server: string, method: string, input: object): Promise<Reply> {
  const headers = { accept: "application/json", "content-type": "application/json" };
  return post(new URL(`${server}/--/api/v2/push/${method}`), headers, JSON.stringify(input));
}

function read<Shape>(schema: z.ZodType<Shape>, { body }: Reply): Shape | undefined {
  try {
    return schema.parse(JSON.parse(body));
  } catch {
    return undefined;
  }
}

function deliveryOfVerdict({ status, id, details }: z.infer<typeof Verdict>): Delivery {
  if (status === "ok") return { kind: "sent", ticket: id };
  const error = details?.error ?? "no reason";
  if (error === "DeviceNotRegistered")
    return { kind: "gone", problem: "Expo no longer knows this phone. Set it up again." };
  if (error === "MessageRateExceeded")
    return { kind: "later", problem: "Expo has had too many pushes. Try again later." };
  return {
    kind: "refused",
    problem: `Expo refused the push (${error}). Check the push credentials of the app's build.`,
  };
}

export async function sendExpo(server: string, token: string, topic: Topic, id: string): Promise<Delivery> {
  const small = { to: token, body: fixedText(topic), sound: "default", priority: "high", channelId: CHANNEL };
  let reply = await call(server, "send", [{ ...small, title: APP_NAME, ttl: TTL_SECONDS, data: { id } }]);
  if (reply.status === 413) reply = await call(server, "send", [small]);
  const delivery = deliveryOf(reply);
  if (delivery.kind !== "sent") return delivery;
  const ticket = read(Tickets, reply)?.data[0];
  return ticket
    ? deliveryOfVerdict(ticket)
    : { kind: "later", problem: `${reply.host} gave no ticket. Try again later.` };
}

/** What Apple or Google made of an earlier push. Undefined if Expo does not say. */
export async function readReceipt(server: string, ticket: string): Promise<Delivery | undefined> {
  const receipt = read(Receipts, await call(server, "getReceipts", { ids: [ticket] }))?.data[ticket];
  return receipt && deliveryOfVerdict(receipt);
}
