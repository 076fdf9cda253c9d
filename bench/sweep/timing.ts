import { readFileSync } from "node:fs";
import { formatAmount, percentile, timed } from "../measure.ts";
import type { Scene } from "./scene.ts";

const RUNS = 5;
const FEWEST_RUNS = 3;
/** A row that has taken this long stops at the fewest runs. */
const PATIENCE_MS = 500;
const MS_PER_TICK = 10;

/** Wraps the one part of a run that counts. With `own`, the work has timed itself. */
type Time = <T>(work: () => Promise<T>, own?: (result: T) => number) => Promise<T>;

/** One run sets up what it needs, calls `time` once, and leaves the scene the size that it was. */
export type Run = (scene: Scene, time: Time) => Promise<unknown>;

/** In place of a run, a string says why there is none. */
export type Table = Record<string, Run | string>;

interface Sample {
  ms: number;
  bridgeMs: number;
}

export interface Result {
  name: string;
  usual: Sample;
  large: Sample;
}

/** The processor time of a process's main thread and of the children that it has waited for. */
function busyMs(pid: number): number {
  const own = Number.parseInt(readFileSync(`/proc/${pid}/schedstat`, "utf8"), 10) / 1e6;
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").replace(/.*\) /, "").split(" ").slice(13, 15);
  return own + (Number(user) + Number(system)) * MS_PER_TICK;
}

async function sample(run: Run, scene: Scene): Promise<Sample> {
  let taken: Sample | undefined;
  await run(scene, async (work, own) => {
    const pid = await scene.bridgePid();
    const before = pid ? busyMs(pid) : 0;
    let result!: Awaited<ReturnType<typeof work>>;
    const ms = await timed(async () => (result = await work()));
    const pidNow = await scene.bridgePid();
    taken = { ms: own ? own(result) : ms, bridgeMs: pidNow ? busyMs(pidNow) - (pidNow === pid ? before : 0) : 0 };
    return result;
  });
  if (!taken) throw new Error("The row timed nothing.");
  return taken;
}

function median(samples: Sample[]): Sample {
  const of = (key: keyof Sample): number =>
    percentile(
      samples.map((each) => each[key]),
      0.5,
    );
  return { ms: of("ms"), bridgeMs: of("bridgeMs") };
}

/** The scenes take turns, so that the machine's moods fall on both alike. */
export async function measure(name: string, run: Run, [usual, large]: readonly [Scene, Scene]): Promise<Result> {
  const samples = { usual: [] as Sample[], large: [] as Sample[] };
  const end = performance.now() + PATIENCE_MS;
  while (samples.usual.length < (performance.now() < end ? RUNS : FEWEST_RUNS)) {
    samples.usual.push(await sample(run, usual));
    samples.large.push(await sample(run, large));
  }
  return { name, usual: median(samples.usual), large: median(samples.large) };
}

/** The worst is the one that keeps a person waiting longest in the large home. */
export function formatResults(kind: string, results: Result[]): string {
  const ms = (value: number): string => formatAmount(value, "ms");
  const lines = results
    .toSorted((a, b) => b.large.ms - a.large.ms)
    .map(({ name, usual, large }) => {
      const ratio = `${(large.ms / usual.ms).toFixed(1)}×`;
      return `| ${[name, ms(usual.ms), ms(large.ms), ratio, ms(usual.bridgeMs), ms(large.bridgeMs)].join(" | ")} |`;
    });
  const head = `| ${kind} | Usual | Ten times | Ratio | Bridge's CPU, usual | Ten times |\n|---|---|---|---|---|---|`;
  return ["", head, ...lines].join("\n");
}
