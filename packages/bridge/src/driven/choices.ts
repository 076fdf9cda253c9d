import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { shortHash } from "@compa/local/text/short-hash";
import writeFileAtomic from "write-file-atomic";
import * as z from "zod/mini";
import { type Drivable, launchOf, type Places } from "./catalogue.ts";
import { NOTHING_OFFERED, type Offered } from "./controls.ts";
import { agentEnvironment } from "./environment.ts";
import { Link } from "./link.ts";

const setting = z.object({
  entries: z.array(z.object({ id: z.string(), name: z.string(), description: z.string() })),
  current: z.optional(z.string()),
});
const stored = z.object({ mode: setting, model: setting });

const DEAF = { updated() {}, offered() {}, dropped() {}, requested: () => undefined };

interface Parts extends Places {
  sweeper: string;
  signal: AbortSignal;
}

/** What each agent offered in its last new session, since only a session tells. */
export class Choices {
  readonly #parts: Parts;
  readonly #probes = new Map<string, Promise<Offered>>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Without slash commands, which differ by workspace. */
  async remembered(agent: Drivable): Promise<Offered | undefined> {
    const read = await readFile(this.#file(agent), "utf8")
      .then(JSON.parse)
      .catch(() => undefined);
    const known = stored.safeParse(read).data;
    return known && { ...NOTHING_OFFERED, ...known };
  }

  /** Never rejects: without the file, the agent is asked again. */
  async remember(agent: Drivable, { mode, model }: Offered): Promise<void> {
    await mkdir(this.#parts.home.agents, { recursive: true })
      .then(() => writeFileAtomic(this.#file(agent), JSON.stringify({ mode, model }), { fsync: false }))
      .catch(() => {});
  }

  /** Starts the agent, opens a session that gets no prompt, and ends it. */
  probe(agent: Drivable, workspace: string): Promise<Offered> {
    const probing =
      this.#probes.get(agent.name) ?? this.#probe(agent, workspace).finally(() => this.#probes.delete(agent.name));
    this.#probes.set(agent.name, probing);
    return probing;
  }

  async #probe(agent: Drivable, workspace: string): Promise<Offered> {
    const { sweeper, signal } = this.#parts;
    const launch = await launchOf(this.#parts, agent, await agentEnvironment(), workspace);
    signal.throwIfAborted();
    const link = new Link(agent, launch, sweeper, DEAF);
    const end = (): void => void link.end();
    signal.addEventListener("abort", end);
    try {
      await link.open(undefined);
      await this.remember(agent, link.offered);
      return { ...link.offered, commands: [] };
    } finally {
      signal.removeEventListener("abort", end);
      end();
    }
  }

  #file({ name, custom, driving }: Drivable): string {
    const suffix = custom ? `-${shortHash(driving.program, 16)}` : "";
    return join(this.#parts.home.agents, `${name}${suffix}.choices.json`);
  }
}
