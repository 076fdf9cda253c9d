import { randomUUID } from "node:crypto";
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Connection, pair, parseOffer } from "@compa/client";
import { type OwnerClient, ownerClient } from "@compa/client/node";
import { nodeRuntime } from "@compa/client/node-runtime";
import { Scope } from "@compa/proto/device";
import { RuleDecision, RuleKind, RuleService } from "@compa/proto/rule";
import { AgentProcess, type Session, SessionState } from "@compa/proto/session";
import type { Worktree } from "@compa/proto/worktree";
import { Rig } from "../rig.ts";
import { Claude } from "./claude.ts";
import { PICTURE, Repository } from "./repository.ts";
import { addStandIns } from "./stand-ins.ts";

/** What a usual home holds. `items` are those of its longest session. */
export const USUAL = {
  sessions: 10,
  items: 300,
  decisions: 500,
  rules: 20,
  devices: 3,
  checkpoints: 10,
  pending: 3,
  files: 2000,
  changed: 10,
  worktrees: 1,
};
const ITEMS_OF_OTHERS = 30;
const ASKERS = 8;
const FILES_OF_TASKS = 100;
/** Until files are this old, git and we both read them rather than trust their times. */
const SETTLING_MS = 2100;
const WAIT_MS = 60_000;

/** The servers that stand for the world outside. */
export interface Outside {
  modelUrl: string;
  ntfyUrl: string;
  relay: { url: string; token: string };
}

export async function until<T>(what: string, find: () => T | Promise<T>): Promise<NonNullable<T>> {
  for (const end = Date.now() + WAIT_MS; Date.now() < end; await sleep(1)) {
    const found = await find();
    if (found) return found;
  }
  throw new Error(`Waited in vain for ${what}.`);
}

async function repeat(count: number, work: (number: number) => Promise<unknown>, atOnce = 1): Promise<void> {
  let next = 0;
  const worker = async (): Promise<void> => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: atOnce }, worker));
}

/** A home with a running bridge, filled through the calls that fill a real one. */
export class Scene {
  readonly rig: Rig = new Rig();
  readonly owner: OwnerClient = ownerClient(this.rig.home);
  readonly size: typeof USUAL;
  readonly outside: Outside;
  /** The workspace of the longest session, with its checkpoints and its uncommitted changes. */
  readonly shop: Repository;
  readonly workspace: string;
  /** A small one, for the worktrees and the other sessions. */
  readonly tasks: Repository;
  readonly claude: Claude;
  /** The session that asks, in a workspace of its own. */
  readonly asker: Claude;
  phone!: Connection;
  phoneId = "";
  /** A driven session, whose agent runs. */
  driven = "";

  constructor(prefix: string, scale: number, outside: Outside) {
    const { folder, env, home } = this.rig;
    this.size = { ...USUAL };
    for (const name of Object.keys(USUAL) as (keyof typeof USUAL)[]) this.size[name] *= scale;
    this.outside = outside;
    symlinkSync(prefix, this.rig.prefix);
    addStandIns(this.rig, outside.modelUrl);
    this.workspace = join(folder, "code/shop");
    this.shop = new Repository(this.workspace, this.size.files, env);
    this.tasks = new Repository(join(folder, "code/tasks"), FILES_OF_TASKS, env);
    this.claude = new Claude(home, this.workspace);
    this.asker = new Claude(home, new Repository(join(folder, "code/notes"), 1, env).folder);
  }

  async fill(): Promise<void> {
    const { size, rig, owner, tasks } = this;
    await sleep(SETTLING_MS);
    for (const repository of [this.shop, tasks]) repository.init();
    writeFileSync(join(this.workspace, "logo.png"), PICTURE);
    await rig.startBridge();
    await owner.workspaces.addRoot({ folder: join(rig.folder, "code") });
    await repeat(size.devices - 1, async () => (await this.pair()).phone.close());
    ({ phone: this.phone, id: this.phoneId } = await this.pair());
    await owner.devices.grantTerminal({ id: this.phoneId, granted: true });
    await this.addRule("npm run task0 *");
    const decide = (number: number): Promise<unknown> =>
      this.asker.hook("permission-request-bash", { tool_input: { command: `npm run task0 ${number}` } });
    await repeat(size.decisions, decide, ASKERS);
    const rule = (_: unknown, number: number): string => `  - allow: npm run task${number} *\n`;
    writeFileSync(rig.home.rules, `rules:\n${Array.from({ length: size.rules }, rule).join("")}`);
    await repeat(size.sessions - size.worktrees - 3, async (number) => {
      const other = new Claude(rig.home, tasks.folder);
      await other.hook("user-prompt-submit", { prompt: `Task ${number}` });
      await other.work(ITEMS_OF_OTHERS);
      await other.hook("stop");
    });
    await repeat(size.worktrees, () => this.worktree());
    this.driven = await this.drive();
    await repeat(size.checkpoints, (number) => this.turn(number < size.checkpoints - 1 ? 1 : size.changed));
    await this.claude.work(size.items);
    await repeat(size.pending, (number) => this.asker.ask(`npm install left-pad@${number}`));
  }

  /** Zero while there is none. */
  bridgePid(): Promise<number> {
    return this.rig.status().then(
      (status) => (status as { pid: number }).pid,
      () => 0,
    );
  }

  async pair(url?: string): Promise<{ phone: Connection; id: string }> {
    const offer = url ?? (await this.owner.devices.createOffer({ host: "127.0.0.1", scope: Scope.DRIVE })).url;
    const name = randomUUID();
    const phone = new Connection(await pair(parseOffer(offer), name, nodeRuntime), nodeRuntime, () => {});
    await until("the link", () => phone.view.link.kind === "online");
    const { devices } = await this.owner.devices.listDevices({});
    return { phone, id: devices.find((device) => device.name === name)?.id ?? "" };
  }

  async addRule(pattern: string): Promise<string> {
    const rule = { decision: RuleDecision.ALLOW, kind: RuleKind.SHELL, pattern };
    return (await this.phone.call(RuleService.method.addRule, { rule })).rule?.id ?? "";
  }

  async allow(requestId: string): Promise<void> {
    const { request } = await this.owner.inbox.getRequest({ id: requestId });
    await this.owner.inbox.answer({ requestId, digest: request?.digest, optionId: "allow", key: randomUUID() });
  }

  /** The newest checkpoint's id, once its files are saved. */
  async checkpoint(): Promise<string> {
    const { checkpoints } = await this.owner.checkpoints.listCheckpoints({ workspace: this.workspace });
    return checkpoints[0]?.id ?? "";
  }

  /** A turn of the longest session, which changes files. Returns its checkpoint's id. */
  async turn(files = this.size.changed): Promise<string> {
    await this.claude.hook("user-prompt-submit", { prompt: `Mend the prices, ${randomUUID()}` });
    await this.checkpoint();
    this.shop.edit(files);
    await this.claude.hook("stop");
    return this.checkpoint();
  }

  /** Resolves once the phone sees that a driven session's agent runs and has nothing to do. */
  idle(id: string): Promise<Session> {
    const isIdle = ({ state, driven }: Session): boolean =>
      state === SessionState.DONE && driven?.process === AgentProcess.RUNNING;
    return until("an idle agent", () => this.phone.view.sessions.list.find((each) => each.id === id && isIdle(each)));
  }

  async drive(worktree = false): Promise<string> {
    const input = { key: randomUUID(), workspace: this.tasks.folder, agent: "gemini", prompt: randomUUID(), worktree };
    return (await this.idle((await this.owner.driven.startSession(input)).session)).id;
  }

  async stopDriven(session: string): Promise<void> {
    await this.owner.driven.stopSession({ session });
  }

  /** A new worktree with one commit, whose agent has been stopped. */
  async worktree(): Promise<Worktree> {
    const { id, workspace } = await this.idle(await this.drive(true));
    await this.stopDriven(id);
    this.tasks.edit(1, workspace);
    this.tasks.git("-C", workspace, "commit", "-qam", "Work");
    const { worktrees } = await this.owner.worktrees.listWorktrees({ workspace: this.tasks.folder });
    return until("the worktree", () => worktrees.find(({ folder }) => folder === workspace));
  }

  async discard(id: string): Promise<void> {
    const { digest } = await this.owner.worktrees.previewDiscard({ id });
    await this.owner.worktrees.discardWorktree({ id, digest });
  }
}
