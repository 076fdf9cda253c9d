import { spawn } from "node:child_process";
import { once } from "node:events";
import { homedir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { timed } from "../../bench/measure.ts";
import { ipOn, newNamespace, onMachine } from "../../e2e/support/network.ts";
import type { Fault } from "../faults.ts";
import { until } from "../waiting.ts";

/** The share of packets that is lost, and the seconds that the others take, each way. */
const LINES = { good: "0 0", bad: "0.1 0.1", cut: "1 0" };
const WIFI_ADDRESS = "192.168.77.2";
const RELAY_ADDRESS = "10.0.0.1";
const RELAY_PORT = "8080";

type Wire = (line: keyof typeof LINES) => void;

/** Joins two machines, each given with the address that the other reaches it at. */
async function wire(name: string, ...ends: [number, string][]): Promise<Wire> {
  const devices = ends.map((_, index) => name + index);
  const child = spawn("python3", [join(import.meta.dirname, "../wire.py"), ...devices], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  await Promise.race([
    once(child.stdout, "data"),
    once(child, "exit").then(() => Promise.reject(new Error("The wires need python3 and /dev/net/tun."))),
  ]);
  for (const [index, [machine, address]] of ends.entries()) {
    ipOn(process.pid, `link set ${devices[index]} netns ${machine}`);
    ipOn(machine, `address add ${address} peer ${ends[1 - index][1]} dev ${devices[index]}`);
    ipOn(machine, `link set ${devices[index]} up`);
  }
  return (line) => void child.stdin.write(`${LINES[line]}\n`);
}

/** The phones are in this namespace. So are the askers, whose socket is a file and needs no network. */
export const badNetwork: Fault = async (scene, { holdMs }) => {
  const { computer, ledger } = scene;
  const [desk, cloud] = [(await newNamespace()).pid, (await newNamespace()).pid];
  const wifi = await wire("wlan", [process.pid, "192.168.77.3"], [desk, WIFI_ADDRESS]);
  const mobile = await wire("mobile", [process.pid, "10.0.0.3"], [cloud, RELAY_ADDRESS]);
  const uplink = await wire("uplink", [desk, "10.0.0.2"], [cloud, RELAY_ADDRESS]);
  computer.launcher = onMachine(desk, process.execPath, []).flat();
  await scene.begin(WIFI_ADDRESS);
  const seen: string[] = [];

  async function badLine(name: string, ...wires: Wire[]): Promise<void> {
    const before = ledger.answers;
    for (const set of wires) set("bad");
    await Promise.all([sleep(holdMs), scene.flows()]);
    for (const set of wires) set("good");
    seen.push(`${name}: ${ledger.answers - before} answers under 10% loss and 100 ms each way.`);
  }

  async function partition(name: string, cut: Wire): Promise<void> {
    // The taps are then made into the partition.
    await scene.leavePending();
    cut("cut");
    scene.setAnswering(true);
    await sleep(holdMs);
    cut("good");
    seen.push(`${name}: answers flowed ${Math.round(await timed(() => scene.flows()))} ms after a partition.`);
  }

  await badLine("Direct", wifi);
  await partition("Direct", wifi);
  await scene.audit();

  const env = { ...process.env, COMPA_HOME: join(homedir(), "relay") };
  const onCloud = (...args: string[]) =>
    once(spawn(...onMachine(cloud, process.execPath, [computer.compa, "relay", ...args]), { env }).stdout, "data");
  const token = String(await onCloud("token")).trim();
  await onCloud("--port", RELAY_PORT, "--listen", RELAY_ADDRESS);
  await computer.call("RemoteService/SetRelay", { url: `http://${RELAY_ADDRESS}:${RELAY_PORT}`, token });
  await until("the phones knew the relay", () =>
    scene.phones.every(({ connection }) => connection.view.pairing?.relay),
  );
  wifi("cut");
  scene.wakePhones();
  for (const phone of scene.phones) await phone.online("relay");
  await badLine("Relay", mobile, uplink);
  await partition("Phone to relay", mobile);
  await partition("Bridge to relay", uplink);

  wifi("good");
  scene.wakePhones();
  for (const phone of scene.phones) await phone.online("direct");
  return seen.join("\n");
};
