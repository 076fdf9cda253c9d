import { mkdir, readdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Home } from "@compa/local/home";
import { maskSecrets } from "@compa/risk/mask";
import { Code, ConnectError } from "@connectrpc/connect";
import { Changes } from "../journal/changes.ts";
import { adapterFolder, type Drivable, locate } from "./catalogue.ts";
import { Child } from "./child.ts";

const LIMIT_MS = 30 * 60_000;
const TICK_MS = 1000;
const NPM_FLAGS = [
  "--ignore-scripts",
  "--no-audit",
  "--no-fund",
  "--loglevel=http",
  "--global=false",
  "--include=optional",
];

interface Parts {
  home: Home;
  sweeper: string;
  signal: AbortSignal;
}

interface Install {
  progress: string;
  ended: boolean;
  done: Promise<void>;
}

/** Installs adapters with npm, each once however many ask. */
export class Installs {
  readonly #parts: Parts;
  readonly #running = new Map<string, Install>();
  readonly #changes = new Changes();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  isRunning({ name }: Drivable): boolean {
    return this.#running.has(name);
  }

  /** Lines of progress, until the agent is ready. */
  async *follow(agent: Drivable, env: NodeJS.ProcessEnv, signal: AbortSignal): AsyncGenerator<string> {
    const install = this.#running.get(agent.name) ?? this.#start(agent, env);
    const nextChange = this.#changes.follow(signal);
    for (let sent = ""; !install.ended && !signal.aborted; ) {
      if (sent === install.progress) await nextChange();
      else {
        sent = install.progress;
        yield sent;
      }
    }
    if (signal.aborted) return;
    await install.done;
    yield `${agent.label} is ready.`;
  }

  #start(agent: Drivable, env: NodeJS.ProcessEnv): Install {
    const report = (progress: string): void => {
      install.progress = progress;
      this.#changes.announce();
    };
    const install = { progress: "", ended: false, done: this.#install(agent, env, report) };
    this.#running.set(agent.name, install);
    const end = (): void => {
      install.ended = true;
      this.#running.delete(agent.name);
      this.#changes.announce();
    };
    install.done.then(end, end);
    return install;
  }

  async #install(agent: Drivable, env: NodeJS.ProcessEnv, report: (progress: string) => void): Promise<void> {
    const { home, sweeper, signal } = this.#parts;
    const found = await locate({ home }, agent, env);
    if (found.kind === "ready") return;
    if (found.kind === "missing") throw new ConnectError(found.nextStep, Code.FailedPrecondition);
    const { name, version, megabytes } = found.source;
    const folder = adapterFolder(home, agent, found.source);
    // Only a whole installation gets the real name.
    const draft = `${folder}.partial`;
    const remove = (path: string): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 3 });
    await mkdir(home.agents, { recursive: true });
    for (const old of await readdir(home.agents))
      if (old.startsWith(`${agent.name}@`)) await remove(join(home.agents, old));
    await mkdir(draft);
    await writeFile(join(draft, "package.json"), JSON.stringify({ private: true, dependencies: { [name]: version } }));

    signal.throwIfAborted();
    const npm = new Child({ program: found.npm, args: ["install", ...NPM_FLAGS], env, cwd: draft }, sweeper);
    npm.output.resume();
    const problems: string[] = [];
    let [packages, seconds] = [0, 0];
    createInterface(npm.errors).on("line", (line) => {
      if (/^npm http .*\.tgz/.test(line)) packages++;
      if (/^npm (error|ERR!) /.test(line) && problems.length < 3)
        problems.push(line.replace(/^npm \S+ /, "").slice(0, 300));
    });
    const tick = (): void =>
      report(`Installing ${name} ${version} (${megabytes} MB): ${packages} packages, ${seconds++} s`);
    const giveUp = (): void => void npm.end(true);
    const timers = [setInterval(tick, TICK_MS), setTimeout(giveUp, LIMIT_MS)];
    signal.addEventListener("abort", giveUp);
    tick();
    const how = await npm.exited;
    for (const timer of timers) clearTimeout(timer);
    signal.removeEventListener("abort", giveUp);
    await npm.end();
    if (how === 0) return rename(draft, folder);
    await remove(draft);
    const said = problems.join(" ") || `It ended with ${how}.`;
    const message = `npm could not install ${name}. Check the computer's network and disk, and try again. ${maskSecrets(said)}`;
    throw new ConnectError(message, Code.FailedPrecondition);
  }
}
