/** One line of the result. With a floor the budget is a ratio to it; without, it is in the row's unit. */
export interface Row {
  name: string;
  unit: "ms" | "MB" | "kB";
  ours: number;
  floor?: number;
  budget: number;
}

export function percentile(samples: number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.ceil(samples.length * share) - 1] ?? Number.NaN;
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

type Sampler = () => Promise<number>;

/** Samples ours and the floor in turns of `turn` runs, so that the machine's moods fall on both alike. */
export async function compare(ours: Sampler, floor: Sampler, runs: number, turn = 1) {
  const samples = { ours: [] as number[], floor: [] as number[] };
  while (samples.ours.length < runs) {
    for (let run = 0; run < turn; run++) samples.ours.push(await ours());
    for (let run = 0; run < turn; run++) samples.floor.push(await floor());
  }
  return (share: number) => ({ ours: percentile(samples.ours, share), floor: percentile(samples.floor, share) });
}

export function isMet({ ours, floor = 1, budget }: Row): boolean {
  return ours / floor <= budget;
}

export function formatAmount(value: number, unit: Row["unit"]): string {
  return `${value.toFixed(value < 10 ? 2 : 0)} ${unit}`;
}

export function formatRow(row: Row): string {
  const { name, unit, ours, floor, budget } = row;
  const amount = (value: number): string => formatAmount(value, unit);
  const against = floor ? [amount(floor), `${(ours / floor).toFixed(2)}×`, `${budget}×`] : ["", "", amount(budget)];
  return `| ${[name, amount(ours), ...against, isMet(row) ? "met" : "MISSED"].join(" | ")} |`;
}
