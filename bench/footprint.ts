import { type ChildProcess, execFileSync } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium, type Page } from "playwright-core";
import { compare, type Row, timed } from "./measure.ts";
import { post, type Rig, type Server, stop } from "./rig.ts";

export const SETTLE_MS = 1000;
const firstNumber = (program: string, ...args: string[]): number =>
  Number.parseInt(execFileSync(program, args, { encoding: "utf8" }), 10);

export const megabytesOnDisk = (folder: string): number => (firstNumber("du", "-skH", folder) * 1024) / 1e6;
export const megabytesResident = ({ pid }: ChildProcess): number =>
  (firstNumber("ps", "-o", "rss=", "-p", `${pid}`) * 1024) / 1e6;

export function installRow(rig: Rig): Row {
  return { name: "install", unit: "MB", ours: megabytesOnDisk(rig.prefix), budget: 60 };
}

/** The bridge has no child processes. */
export async function memoryRow(name: string, bridge: Server, floor: Server, budget: number): Promise<Row> {
  await sleep(SETTLE_MS);
  return { name, unit: "MB", ours: megabytesResident(bridge.child), floor: megabytesResident(floor.child), budget };
}

const toFirstAnswer = (start: () => Promise<Server>, call: () => Promise<unknown>) => async (): Promise<number> => {
  const starting = start();
  const time = await timed(() => starting.then(call));
  await stop(await starting);
  return time;
};

export const floorStarts = (rig: Rig): (() => Promise<number>) =>
  toFirstAnswer(
    () => rig.startFloor(),
    () => post({ socketPath: rig.floorSocket, path: "/status", agent: false }),
  );

export async function startRow(rig: Rig): Promise<Row> {
  const ours = toFirstAnswer(
    () => rig.startBridge(),
    () => rig.status(),
  );
  const floor = floorStarts(rig);
  return { name: "start, with 100,000 entries", unit: "ms", ...(await compare(ours, floor, 30))(0.5), budget: 2.5 };
}

/** Every byte that a server sends, headers included, until `visit` is done. A plain-HTTP page accepts only gzip. */
export async function kilobytesLoaded(port: number, home: string, visit: (page: Page, host: string) => Promise<void>) {
  let bytes = 0;
  const counter = createServer((phone) => {
    const computer = connect(port, "127.0.0.1").on("data", (chunk) => (bytes += chunk.length));
    for (const socket of [phone, computer]) socket.on("error", () => {});
    phone.pipe(computer).pipe(phone);
  });
  await once(counter.listen(0, "127.0.0.1"), "listening");
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const args = ["--host-resolver-rules=MAP desk.test 127.0.0.1, MAP * ~NOTFOUND"];
  const browser = await chromium.launch({ executablePath, args, env: { PATH: process.env.PATH, HOME: home } });
  try {
    const page = await browser.newPage({ viewport: { width: 390, height: 844 } });
    await visit(page, `desk.test:${(counter.address() as AddressInfo).port}`);
    return bytes / 1000;
  } finally {
    await browser.close();
    counter.close();
  }
}

export async function firstLoadRow(rig: Rig, bridge: Server): Promise<Row> {
  const ours = await kilobytesLoaded(bridge.port, rig.folder, async (page, host) => {
    await page.goto(rig.offer(host));
    await page.getByText("Connected", { exact: true }).waitFor();
  });
  return { name: "first load", unit: "kB", ours, budget: 250 };
}
