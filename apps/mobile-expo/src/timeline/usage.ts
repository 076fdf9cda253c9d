import type { Usage } from "@compa/proto/session";

function tokens(count: number): string {
  if (count < 1000) return `${count}`;
  const [part, unit] = count < 999_500 ? [count / 1000, "k"] : [count / 1e6, "M"];
  return `${Number(part.toPrecision(3))}${unit}`;
}

/** Empty if none is reported. The currency is the agent's word, which `Intl` might refuse. */
export function costWords(usage: Usage | undefined): string {
  if (!usage?.cost) return "";
  const amount = Math.max(usage.cost, 0.01).toFixed(2);
  const words = usage.currency === "USD" ? `$${amount}` : `${amount} ${usage.currency}`.trim();
  return usage.cost < 0.01 ? `<${words}` : words;
}

/** Each fact by its name; empty where it is not reported. */
export function usageFacts(usage: Usage | undefined): Record<string, string> {
  if (!usage) return {};
  const { inputTokens, outputTokens, contextUsed, contextSize } = usage;
  const used = [inputTokens > 0 && `${tokens(inputTokens)} in`, outputTokens > 0 && `${tokens(outputTokens)} out`];
  return {
    Tokens: used.filter(Boolean).join(", "),
    Context: contextUsed ? [contextUsed, contextSize].filter(Boolean).map(tokens).join(" of ") : "",
    Cost: costWords(usage),
  };
}
