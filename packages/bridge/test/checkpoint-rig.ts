import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { FileChange } from "@compa/proto/checkpoint";
import { rate } from "@compa/risk";
import { nodeFacts } from "@compa/risk/node";
import { onTestFinished } from "vitest";
import { writeFiles } from "../../local/test/write-files.ts";
import { Checkpoints } from "../src/checkpoints/checkpoints.ts";
import { previewUndo, undo } from "../src/checkpoints/undo.ts";
import { openDatabase } from "../src/journal/database.ts";
import { Settings } from "../src/journal/settings.ts";
import { Log } from "../src/log.ts";
import { scratchFolder } from "./harness.ts";

export const COMMIT = "git add -A && git -c user.name=Dev -c user.email=dev@example.com commit -qm Work";

/** Every file, link and folder, by the bytes of its name, with its mode and content. */
export function treeOf(root, { withGit = false } = {}, folder = "") {
  const tree = {};
  const at = (name) => Buffer.concat([Buffer.from(`${root}/`), Buffer.from(name, "latin1")]);
  for (const entry of readdirSync(at(folder), "latin1").filter((name) => withGit || name !== ".git")) {
    const name = folder + entry;
    const stats = lstatSync(at(name));
    if (stats.isDirectory()) Object.assign(tree, { [`${name}/`]: "" }, treeOf(root, { withGit }, `${name}/`));
    else if (stats.isSymbolicLink()) tree[name] = `-> ${readlinkSync(at(name), "latin1")}`;
    else tree[name] = `${(stats.mode & 0o777).toString(8)} ${stats.isFile() ? readFileSync(at(name), "latin1") : ""}`;
  }
  return tree;
}

/** A project in a scratch folder, and a shell in it that sees none of this machine's git settings. */
export function newProject(files = {}, folder = realpathSync(scratchFolder())) {
  const workspace = join(folder, "shop");
  mkdirSync(workspace, { recursive: true });
  const env = { PATH: process.env.PATH, HOME: folder, GIT_CONFIG_NOSYSTEM: "1" };
  const project = {
    folder,
    workspace,
    sh: (command) => execFileSync("sh", ["-ec", command], { cwd: workspace, env, encoding: "utf8", stdio: "pipe" }),
    read: (name) => readFileSync(join(workspace, name), "utf8"),
    tree: (options) => treeOf(workspace, options),
    write: (contents) => writeFiles(workspace, contents),
  };
  project.write(files);
  return project;
}

export function changesIn({ files }) {
  const change = (file) => (file.overlaps ? "overlaps" : FileChange[file.change].toLowerCase());
  return Object.fromEntries(files.map((file) => [file.path, change(file)]));
}

/** Checkpoints with no bridge around them. The agent's patience is long, since a test machine may be slow. */
export async function checkpointRig(files = {}, terms = {}) {
  const project = newProject(files);
  const compaHome = join(project.folder, terms.home ?? "compa");
  mkdirSync(compaHome);
  const database = await openDatabase(":memory:");
  const settings = new Settings(database);
  const stopping = new AbortController();
  let skew = 0;
  const now = () => Date.now() + skew;
  const parts = { compaHome, database, settings, now, log: new Log(join(project.folder, "log")) };
  const checkpoints = new Checkpoints({ ...parts, signal: stopping.signal, agentWaitMs: 25_000, ...terms });
  const { records, stores, turns } = checkpoints;
  onTestFinished(() => {
    stopping.abort();
    return stores.idle();
  });
  const root = join(project.workspace, terms.below ?? "");
  const store = await stores.of(root);
  async function settled() {
    await turns.recorded();
    await store.exclusively(async () => {});
    return records.inFolder(root);
  }

  function session(id, workspace = root) {
    const source = { agent: id, agentLabel: id, session: id, workspace };
    const subject = (wish) => {
      const action = typeof wish === "string" ? { kind: "shell", command: wish } : wish;
      return { ...source, action, rating: rate(action, workspace, nodeFacts()) };
    };
    const agent = {
      source,
      subject,
      async start(words = "Work") {
        checkpoints.turnStarted(source, words);
        return (await settled())[0];
      },
      async end() {
        checkpoints.turnEnded(source);
        await settled();
      },
      async run(command) {
        await checkpoints.beforeAction(subject(command));
        project.sh(`cd '${workspace}'; ${command}`);
      },
      async edit(path, content) {
        await checkpoints.beforeAction(subject({ kind: "edit", path: join(workspace, path) }));
        project.write({ [path]: content });
      },
      /** A whole turn, in which the agent runs a command that it announces, or does something that it does not. */
      async turn(work) {
        const { id: turnId } = await agent.start();
        await (typeof work === "string" ? agent.run(work) : work());
        await agent.end();
        return turnId;
      },
    };
    return agent;
  }

  const preview = (id) => previewUndo(store, records, id);
  return {
    ...project,
    ...session("Claude"),
    checkpoints,
    settings,
    store,
    session,
    settled,
    preview,
    advance: (ms) => (skew += ms),
    async undo(id, more = {}) {
      const digest = more.digest ?? (await preview(id)).digest;
      return undo(store, records, { id, digest, key: randomUUID(), fileIds: [], resolutions: {}, ...more }, now);
    },
  };
}
