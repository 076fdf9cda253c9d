export interface Usage {
  /** In local time. */
  day: string;
  requests: number;
  tokens: number;
}

export function usageToday(stored: Usage | undefined, now: number): Usage {
  const day = new Date(now).toDateString();
  return stored?.day === day ? stored : { day, requests: 0, tokens: 0 };
}

export function spend(stored: Usage | undefined, now: number, cost: Partial<Omit<Usage, "day">>): Usage {
  const { day, requests, tokens } = usageToday(stored, now);
  return { day, requests: requests + (cost.requests ?? 0), tokens: tokens + (cost.tokens ?? 0) };
}

export function isCapped(stored: Usage | undefined, now: number, dailyCap: number): boolean {
  return usageToday(stored, now).requests >= dailyCap;
}
