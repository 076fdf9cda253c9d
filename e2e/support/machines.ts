import { onTestFinished } from "vitest";
import { ipOn, newNamespace } from "./network.ts";

export { ipOn, onMachine } from "./network.ts";

let cables = 0;

/** A network namespace with loopback alone. It ends with the test, and its cables with it. */
export async function newMachine() {
  const holder = await newNamespace();
  onTestFinished(() => holder.kill());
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
