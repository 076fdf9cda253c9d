import * as z from "zod/mini";
import { lenient } from "../acp/content.ts";
import type { UsageRecord } from "../sessions/driven-record.ts";

const amount = lenient(z.number().check(z.gte(0)));
const context = z.object({
  used: amount,
  size: amount,
  cost: lenient(z.object({ amount: z.number(), currency: z.string().check(z.maxLength(20)) })),
});
const turn = z.object({
  usage: z.object({ inputTokens: amount, outputTokens: amount, cachedReadTokens: amount, cachedWriteTokens: amount }),
});

/** The cost is the agent's own total, as it last gave it. */
export function afterUsageUpdate(before: UsageRecord | undefined, update: unknown): UsageRecord {
  const { used, size, cost } = context.safeParse(update).data ?? {};
  return {
    ...before,
    contextUsed: used,
    contextSize: size,
    ...(cost && { cost: cost.amount, currency: cost.currency }),
  };
}

/** The reply to a prompt counts that turn alone. */
export function afterTurn(before: UsageRecord | undefined, result: unknown): UsageRecord | undefined {
  const { usage } = turn.safeParse(result).data ?? {};
  if (!usage) return before;
  const { inputTokens = 0, outputTokens = 0, cachedReadTokens = 0, cachedWriteTokens = 0 } = usage;
  return {
    ...before,
    inputTokens: (before?.inputTokens ?? 0) + inputTokens + cachedReadTokens + cachedWriteTokens,
    outputTokens: (before?.outputTokens ?? 0) + outputTokens,
  };
}
