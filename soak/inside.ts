// One fault, in the namespaces that run.ts made for it.
import { execFileSync } from "node:child_process";
import { networkInterfaces } from "node:os";
import { FAULTS } from "./faults.ts";
import { Scene } from "./scene.ts";

// Anywhere else, the mounts and the interfaces would be the real machine's.
if (process.ppid !== 1 || Object.keys(networkInterfaces()).length > 0) throw new Error('Run "npm run soak".');
execFileSync("ip", ["link", "set", "lo", "up"]);

const [name, compa, size] = process.argv.slice(2);
const scene = new Scene(compa);
try {
  console.log(await (await FAULTS[name]())(scene, JSON.parse(size)));
  await scene.settle();
  console.log(scene.ledger.summary);
} catch (error) {
  console.log([error instanceof Error ? error.stack : error, ...scene.computer.lastErrors()].join("\n"));
  process.exitCode = 1;
}
process.stdout.write("", () => process.exit());
