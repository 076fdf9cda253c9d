import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";

export const COMPUTER_ADDRESS = "192.168.77.2";
const PHONE_ADDRESS = "192.168.77.3";

const ip = (words, ...before) => {
  const [program, ...args] = [...before, "ip", ...words.split(" ")];
  execFileSync(program, args, { stdio: "inherit" });
};

/** A program and its arguments, to run on a machine. A machine is the id of a process in its network namespace. */
export function onMachine(machine, program, args) {
  return ["nsenter", [`--target=${machine}`, "--net", program, ...args]];
}

export function ipOn(machine, words) {
  execFileSync(...onMachine(machine, "ip", words.split(" ")), { stdio: "inherit" });
}

/** The process that holds a new network namespace with loopback alone. It ends when this process does. */
export async function newNamespace() {
  const holder = spawn("unshare", ["--net", "sh", "-c", "echo; exec cat"], { stdio: ["pipe", "pipe", "inherit"] });
  await once(holder.stdout, "data");
  ipOn(holder.pid, "link set lo up");
  return holder;
}

/**
 * Turns this empty network namespace into a computer on a Wi-Fi with no internet, and makes a second one for the
 * phone. Returns the id of the process that holds the phone's namespace; it ends when this process does.
 */
export async function buildNetwork() {
  const phone = await newNamespace();
  ip("link set lo up");
  // A container bridge comes first in the list of interfaces, as it does on many developers' machines.
  ip("link add docker0 type bridge");
  ip("link add veth0 type veth peer name veth1");
  ip("link set veth0 master docker0 up");
  ip("link set veth1 up");
  ip("address add 172.17.0.1/16 dev docker0");
  ip("link set docker0 up");
  ip(`link add wlan0 type veth peer name wlan1 netns ${phone.pid}`);
  ip(`address add ${COMPUTER_ADDRESS}/24 dev wlan0`);
  ip("link set wlan0 up");
  for (const words of [`address add ${PHONE_ADDRESS}/24 dev wlan1`, "link set wlan1 up"]) {
    ip(words, "nsenter", `--target=${phone.pid}`, "--net");
  }
  return phone.pid;
}

/** Drops, or lets through again, all that the computer sends to the phone. No connection is told. */
export function setPhoneReachable(reachable) {
  ip(`route ${reachable ? "delete" : "add"} blackhole ${PHONE_ADDRESS}`);
}
