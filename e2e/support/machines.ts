import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";

let cables = 0;

/** A program and its arguments, to run on a machine. A machine is the id of a process in its network namespace. */
export function onMachine(machine, program, args) {
  return ["nsenter", [`--target=${machine}`, "--net", program, ...args]];
}

export function ipOn(machine, words) {
  execFileSync(...onMachine(machine, "ip", words.split(" ")), { stdio: "inherit" });
}

/** A network namespace with loopback alone. It ends with the test, and its cables with it. */
export async function newMachine() {
  const holder = spawn("unshare", ["--net", "sh", "-c", "echo; exec cat"], { stdio: ["pipe", "pipe", "inherit"] });
  onTestFinished(() => holder.kill());
  await once(holder.stdout, "data");
  ipOn(holder.pid, "link set lo up");
  return holder.pid;
}

/** Joins two machines, each given with its address in one /24. */
export function cable(...ends) {
  const name = `eth${process.pid % 10_000}n${++cables}`;
  const [[near], [far]] = ends;
  ipOn(near, `link add ${name} type veth peer name ${name} netns ${far}`);
  for (const [machine, address] of ends) {
    ipOn(machine, `address add ${address}/24 dev ${name}`);
    ipOn(machine, `link set ${name} up`);
  }
  onTestFinished(() => ipOn(near, `link delete ${name}`));
}
