// Every command, as a process of its own in the large workspace, from its start to its exit.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { RuleService } from "@compa/proto/rule";
import { hang, subscribed } from "./calls.ts";
import { type Scene, until } from "./scene.ts";
import type { Run, Table } from "./timing.ts";

const LIMIT_MS = 60_000;
const request = (method: string, params: object): string =>
  `${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params })}\n`;
const ACP_HELLO = request("initialize", { protocolVersion: 1 });
const MCP_HELLO = request("initialize", {
  protocolVersion: "2025-06-18",
  capabilities: {},
  clientInfo: { name: "bench", version: "1" },
});

type Words = string | ((scene: Scene) => string[] | Promise<string[]>);

function start({ rig, workspace }: Scene, args: string[]): ChildProcess & { printed: string } {
  const child = spawn(process.execPath, [rig.compa, ...args], { env: rig.env, cwd: workspace, timeout: LIMIT_MS });
  const started = Object.assign(child, { printed: "" });
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (started.printed += text));
  return started;
}

/** Resolves with what it printed. A command that fails early must not be taken for a fast one. */
export async function compa(scene: Scene, args: string[], input = "", codes = [0]): Promise<string> {
  const child = start(scene, args);
  child.stdin?.end(input);
  const [code] = await once(child, "close");
  if (!codes.includes(code)) throw new Error(`"compa ${args.join(" ")}" exited with ${code}: ${child.printed}`);
  return child.printed;
}

/** Neither finding the words nor `after` is timed. */
function command(words: Words, after?: (scene: Scene, printed: string, args: string[]) => unknown): Run {
  return async (scene, time) => {
    const args = typeof words === "string" ? words.split(" ").filter(Boolean) : await words(scene);
    const printed = await time(() => compa(scene, args));
    await after?.(scene, printed, args);
  };
}

/** For a command that stays: until it has printed `sign`. */
function staying(words: string, sign: RegExp, input = ""): Run {
  return async (scene, time) => {
    const child = await time(async () => {
      const child = start(scene, words.split(" "));
      child.stdin?.write(input);
      await until(`${sign} from "compa ${words}"`, () => sign.test(child.printed));
      return child;
    });
    child.kill();
  };
}

function then(words: string): (scene: Scene) => Promise<string> {
  return (scene) => compa(scene, words.split(" "));
}

function following(first: string, words: string): Words {
  return (scene) => then(first)(scene).then(() => words.split(" "));
}

/** Allows the requests that come during a run. */
function allowing(run: Run): Run {
  return async (scene, time) => {
    const seen = new Set(scene.phone.view.inbox.pending.map(({ id }) => id));
    const timer = setInterval(() => {
      for (const card of scene.phone.view.inbox.pending.filter(({ id }) => !seen.has(id))) {
        seen.add(card.id);
        void scene.phone.answer(card, { optionId: card.options[0]?.id ?? "" });
      }
    }, 1);
    await run(scene, time).finally(() => clearInterval(timer));
  };
}

function hook(payload: string, changes?: object): Run {
  return async (scene, time) => {
    const input = JSON.stringify(scene.claude.payload(payload, changes));
    const printed = await time(() => compa(scene, ["hook", "claude-code"], input));
    if (changes && !printed.includes('"allow"')) throw new Error(`The hook printed "${printed}".`);
  };
}

async function restart(scene: Scene): Promise<void> {
  await compa(scene, ["restart", "--force"]);
  scene.phone.wake();
}

/** With no request pending, since its hook would come back at once and load what the first request needs. */
async function startCold(scene: Scene): Promise<void> {
  for (const { id } of scene.phone.view.inbox.pending) await scene.allow(id);
  await restart(scene);
}

const byRule = hook("permission-request-bash", { tool_input: { command: "npm run task0" } });
const clearRelay = ({ owner }: Scene): Promise<unknown> => owner.remote.clearRelay({});
const SERVICE = "Its time is the service manager's, and it would change this machine's.";

export const COMMANDS: Table = {
  "--version": command("--version"),
  help: command("help"),
  "(none), with no terminal": command(""),
  "pair, until the code": staying("pair --host 127.0.0.1", /http:/),
  "open, until the link": staying("open", /http:/),
  devices: command("devices"),
  "devices revoke": command(async (scene) => {
    const { id, phone } = await scene.pair();
    phone.close();
    return ["devices", "revoke", id];
  }),
  "devices move": command(({ phoneId }) => ["devices", "move", phoneId]),
  "devices terminal": command(({ phoneId }) => ["devices", "terminal", phoneId, "on"]),
  "devices renew": command(({ phoneId }) => ["devices", "renew", phoneId]),
  roots: command("roots"),
  "roots add": command("roots add .", ({ owner, workspace }) => owner.workspaces.removeRoot({ folder: workspace })),
  "roots remove": command(({ owner, workspace }) =>
    owner.workspaces.addRoot({ folder: workspace }).then(() => ["roots", "remove", "."]),
  ),
  notify: subscribed(command("notify")),
  "notify ntfy": subscribed(command(({ outside }) => ["notify", "ntfy", outside.ntfyUrl])),
  "notify test": subscribed(command("notify test")),
  "notify quiet": subscribed(command("notify quiet 22:00-07:00")),
  "notify off": subscribed(command("notify off")),
  "notify server": command(({ outside }) => ["notify", "server", "ntfy", outside.ntfyUrl]),
  connect: command("connect claude-code --yes", then("disconnect")),
  disconnect: command(following("connect claude-code --yes", "disconnect")),
  demo: allowing(command("demo")),
  doctor: async (scene, time) => {
    await compa(scene, ["connect", "claude-code", "--yes"]);
    // It finds a problem: the sweep's network leads nowhere.
    await time(() => compa(scene, ["doctor"], "", [1]));
  },

  inbox: command("inbox"),
  answer: command(async ({ asker }) => ["answer", (await asker.ask("npm install is-odd")).id, "allow"]),
  ask: allowing(command("ask --command make")),
  risk: command(() => ["risk", "git push -f && rm -r src"]),
  log: command("log"),
  "log, all as JSON": command("log --json"),
  "log verify": command("log verify"),
  rules: command("rules"),
  "rules list": command("rules list --json"),
  "rules add": command("rules add allow make --json", ({ phone }, printed) =>
    phone.call(RuleService.method.removeRule, { id: JSON.parse(printed).id }),
  ),
  "rules remove": command(async (scene) => ["rules", "remove", await scene.addRule("make")]),
  "rules test": command(() => ["rules", "test", "npm ci && npm test"]),
  "rules autopilot": command("rules autopilot"),
  away: command("away off"),
  pause: command("pause off"),

  run: command("run gemini Look --json", (scene, printed) =>
    scene.idle(JSON.parse(printed).id).then(({ id }) => scene.stopDriven(id)),
  ),
  "agent, one turn": command("agent Look"),
  "agent, --check": command("agent --check"),
  "agent, --acp until its greeting": staying("agent --acp", /protocolVersion/, ACP_HELLO),
  agents: command("agents"),
  "agents install": "Its time is npm's and the registry's.",
  sessions: command("sessions"),
  "sessions show": command(({ claude }) => ["sessions", "show", claude.id]),
  "sessions stop": command(async (scene) => ["sessions", "stop", await scene.drive()]),
  "sessions desk": command(async (scene) => ["sessions", "desk", await scene.drive()]),
  "sessions continue": command(
    (scene) => scene.stopDriven(scene.driven).then(() => ["sessions", "continue", scene.driven]),
    (scene) => scene.idle(scene.driven),
  ),
  send: command(
    ({ driven }) => ["send", driven, "Go on"],
    (scene) => scene.idle(scene.driven),
  ),
  interrupt: command(
    async (scene) => ["interrupt", (await hang(scene)).session],
    (scene) => scene.idle(scene.driven),
  ),

  checkpoints: command("checkpoints"),
  undo: command(async (scene) => ["undo", await scene.turn(), "--yes"]),
  worktrees: command("worktrees"),
  "worktrees merge": command(
    async (scene) => ["worktrees", "merge", (await scene.worktree()).id],
    (scene, _, [, , id = ""]) => scene.discard(id),
  ),
  "worktrees discard": command(async (scene) => ["worktrees", "discard", (await scene.worktree()).id, "--yes"]),
  "worktrees setup": command("worktrees setup"),

  remote: command(({ outside: { relay } }) => ["remote", relay.url, "--token", relay.token], clearRelay),
  "remote tailscale": command("remote tailscale", then("remote off")),
  "remote off": command(({ owner, outside }) => owner.remote.setRelay(outside.relay).then(() => ["remote", "off"])),
  "relay, until its port": staying("relay --port 0 --listen 127.0.0.1", /^\d+$/m),
  "relay token": command("relay token"),
  "relay token list": command("relay token list"),
  "relay token revoke": command(async (scene) => [
    "relay",
    "token",
    "revoke",
    JSON.parse(await then("relay token --json")(scene)).id,
  ]),
  "relay app": command(
    ({ rig }) => ["relay", "app", join(rig.folder, "app")],
    ({ rig }) => rmSync(join(rig.folder, "app"), { recursive: true }),
  ),
  "acp, until the agent's greeting": staying("acp -- gemini", /protocolVersion/, ACP_HELLO),
  "mcp, until its greeting": staying("mcp", /serverInfo/, MCP_HELLO),
  "hook, a tool's report": hook("post-tool-use-bash"),
  "hook, allowed by a rule": byRule,

  status: command("status"),
  settings: command("settings"),
  token: command("token"),
  "bridge, with one running": command("bridge"),
  service: SERVICE,
  "service install": SERVICE,
  "service remove": SERVICE,
  // These come last, since they leave a bridge that has run nothing yet.
  restart: command("restart --force"),
  stop: command("stop", restart),
  uninstall: command("uninstall", restart),
  "hook, the first after a start": (scene, time) => startCold(scene).then(() => byRule(scene, time)),
  "hook, the first after a start and a prompt": async (scene, time) => {
    await startCold(scene);
    await scene.claude.hook("user-prompt-submit");
    await scene.checkpoint();
    await byRule(scene, time);
    await scene.claude.hook("stop");
  },
};
