import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { compare, type Row, timed } from "./measure.ts";
import { post, type Rig, type Server, stop } from "./rig.ts";

const SETTLE_MS = 1000;
const firstNumber = (program: string, ...args: string[]): number =>
  Number.parseInt(execFileSync(program, args, { encoding: "utf8" }), 10);

export function installRow(rig: Rig): Row {
  return { name: "install", unit: "MB", ours: (firstNumber("du", "-sk", rig.prefix) * 1024) / 1e6, budget: 60 };
}

/** The bridge has no child processes. */
export async function memoryRow(name: string, bridge: Server, floor: Server, budget: number): Promise<Row> {
  await sleep(SETTLE_MS);
  const resident = ({ child }: Server): number => (firstNumber("ps", "-o", "rss=", "-p", `${child.pid}`) * 1024) / 1e6;
  return { name, unit: "MB", ours: resident(bridge), floor: resident(floor), budget };
}

export async function startRow(rig: Rig): Promise<Row> {
  const toFirstAnswer = (start: () => Promise<Server>, call: () => Promise<unknown>) => async () => {
    const starting = start();
    const time = await timed(() => starting.then(call));
    await stop(await starting);
    return time;
  };
  const ours = toFirstAnswer(
    () => rig.startBridge(),
    () => rig.status(),
  );
  const floor = toFirstAnswer(
    () => rig.startFloor(),
    () => post({ socketPath: rig.floorSocket, path: "/status", agent: false }),
  );
  return { name: "start, with 100,000 entries", unit: "ms", ...(await compare(ours, floor, 30))(0.5), budget: 2.5 };
}

/** Every byte that the bridge sends, headers and tunnel included, to a plain-HTTP page, which accepts only gzip. */
export async function firstLoadRow(rig: Rig, bridge: Server): Promise<Row> {
  let bytes = 0;
  const counter = createServer((phone) => {
    const computer = connect(bridge.port, "127.0.0.1").on("data", (chunk) => (bytes += chunk.length));
    for (const socket of [phone, computer]) socket.on("error", () => {});
    phone.pipe(computer).pipe(phone);
  });
  await once(counter.listen(0, "127.0.0.1"), "listening");
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const args = ["--host-resolver-rules=MAP desk.test 127.0.0.1, MAP * ~NOTFOUND"];
  const browser = await chromium.launch({ executablePath, args, env: { ...rig.env } });
  try {
    const page = await browser.newPage({ viewport: { width: 390, height: 844 } });
    await page.goto(rig.offer(`desk.test:${(counter.address() as AddressInfo).port}`));
    await page.getByText("Connected", { exact: true }).waitFor();
    return { name: "first load", unit: "kB", ours: bytes / 1000, budget: 250 };
  } finally {
    await browser.close();
    counter.close();
  }
}
