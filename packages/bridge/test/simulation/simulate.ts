// One seeded run: agents, devices and an owner at work on a bridge, under faults, and then a calm.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findHome } from "@compa/local/home";
import { openDatabase } from "../../src/journal/database.ts";
import { Asking } from "./agent.ts";
import { Device } from "./device.ts";
import { Ledger } from "./ledger.ts";
import { Process } from "./process.ts";
import { World } from "./world.ts";

const MOVES = 60;
/** Longer than the latest message, and than a request's wait for its asker after a restart. */
const CALM_MS = 16_000;
const WORKSPACES = ["/simulated/shop", "/simulated/blog"];
const COMMANDS = ["npm test", "git push origin main", "make deploy", "curl https://example.com"];
const JUMPS_MS = [-3_600_000, -5000, 5000, 60_000, 25 * 3_600_000];

/** Each move with its weight. */
const REPERTOIRE = [
  [10, "ask", ask],
  [12, "tap", ({ world, devices }) => world.pick(devices).tap()],
  [1, "give up", ({ world, askings }) => world.pick(askings)?.giveUp()],
  [1, "break a call", ({ world, askings }) => world.pick(askings)?.reconnect(world.below(2) === 0)],
  [3, "break a link", ({ world, devices }) => world.pick(devices).relink(world.below(3000))],
  [1, "close the app", ({ world, devices }) => world.pick(devices).restart()],
  [1, "kill", ({ bridge }) => bridge.die()],
  [3, "trap a commit", ({ world, bridge }) => (bridge.trap = world.pick(["die before", "die after", "fail"]))],
  [1, "jump the clock", ({ world }) => world.jump(world.pick(JUMPS_MS))],
  [1, "change a rule", changeRule],
  [1, "switch Pause", switchPause],
].flatMap(([weight, ...move]) => Array(weight).fill(move));

function ask(scene) {
  const { world, askings } = scene;
  const [workspace, command] = [world.pick(WORKSPACES), world.pick(COMMANDS)];
  const timeoutSeconds = world.pick([0, 0, 2]);
  askings.push(new Asking(scene, { key: `ask-${askings.length}`, workspace, command, timeoutSeconds }));
}

function changeRule({ world, bridge, ledger }) {
  const [decision, pattern] = [world.pick(["allow", "deny"]), world.pick(COMMANDS)];
  const [{ id }] = bridge.rules.add({ decision, kind: "shell", pattern });
  if (ledger.rules.delete(`${decision} ${pattern}`)) bridge.rules.remove(id);
  else ledger.rules.add(`${decision} ${pattern}`);
}

function switchPause({ world, bridge }) {
  try {
    bridge.presence.setPaused(!bridge.presence.paused, world.now());
  } catch {}
}

function startBridge(scene, home, disk) {
  const { world } = scene;
  scene.bridge = undefined;
  scene.bridge = new Process(world, home, disk, () => {
    world.note("the bridge dies");
    for (const timer of scene.timers.splice(0)) world.cancel(timer);
    for (const notice of scene.onCrash.splice(0)) notice();
    world.after(world.below(1500), () => startBridge(scene, home, disk));
  });
}

async function play(scene) {
  const { world, ledger } = scene;
  const look = () => ledger.look();
  scene.devices = [["phone"], ["tablet"], ["teammate", WORKSPACES.slice(1)]].map(
    (given) => new Device(scene, ...given),
  );
  for (let count = 0; count < MOVES && !ledger.breach; count++) {
    const [name, move] = world.pick(REPERTOIRE);
    world.after(0, () => {
      world.note(name);
      move(scene);
    });
    await world.run(world.pick([0, 10, 100, 500]), look);
  }
  world.faulty = false;
  scene.bridge.trap = undefined;
  await world.run(CALM_MS, look);
  ledger.close(scene.bridge, scene.devices, scene.askings);
}

/** Returns the tally of outcomes, and the breach if there was one. */
export async function simulate(seed) {
  const home = findHome(mkdtempSync(join(tmpdir(), "compa-simulation-")));
  const disk = await openDatabase(":memory:");
  const world = new World(seed);
  const scene = { world, ledger: new Ledger(disk), askings: [], timers: [], onCrash: [] };
  const real = { setTimeout, clearTimeout };
  globalThis.setTimeout = (work, ms) => {
    scene.timers.push(world.after(ms, scene.bridge?.alive === false ? undefined : work));
    return scene.timers.at(-1);
  };
  globalThis.clearTimeout = (timer) => world.cancel(timer);
  try {
    startBridge(scene, home, disk);
    await play(scene);
    const { tally, breach } = scene.ledger;
    return { tally, breach: breach && { ...breach, seed, story: world.story } };
  } finally {
    Object.assign(globalThis, real);
    disk.close();
    rmSync(home.dir, { recursive: true });
  }
}

/** Runs seeds until one breaks an invariant. */
export async function simulateMany(first, count) {
  const total = {};
  for (let seed = first; seed < first + count; seed++) {
    const { tally, breach } = await simulate(seed);
    if (breach) return { total, breach };
    for (const [name, times] of Object.entries(tally)) total[name] = (total[name] ?? 0) + times;
  }
  return { total };
}

export function report({ seed, invariant, how }) {
  return `Seed ${seed} breaks "${invariant}": ${how}. Repeat it with "npm run simulate -- 1 ${seed}".`;
}
