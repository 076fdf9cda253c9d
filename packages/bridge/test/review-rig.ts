import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ChangeKind, ChangeRange, ReviewService } from "@compa/proto/review";
import { onTestFinished, vi } from "vitest";
import { newProject } from "./checkpoint-rig.ts";
import { pairPhone } from "./devices-rig.ts";
import { startTestBridge } from "./harness.ts";

export const HOSTILE = ["--output=x", ":(top)*", "a\nb $(touch pwned);'\"", "ünï côde.txt"];

/** A project whose git, and the bridge's, sees only a scratch person's settings. */
export function gitProject(files = {}, start = "git init -qb main; git add -A; git commit -qm First") {
  const project = newProject(files);
  const settings = join(project.folder, ".gitconfig");
  writeFileSync(settings, "[user]\nname = Dev\nemail = dev@example.com\n");
  vi.stubEnv("HOME", project.folder);
  vi.stubEnv("XDG_CONFIG_HOME", project.folder);
  vi.stubEnv("GIT_CONFIG_GLOBAL", settings);
  vi.stubEnv("GIT_CONFIG_NOSYSTEM", "1");
  onTestFinished(() => void vi.unstubAllEnvs());
  project.sh(start);
  const script = (path, text) => writeFileSync(join(project.workspace, path), `#!/bin/sh\n${text}\n`, { mode: 0o755 });
  return { ...project, script };
}

export function summary({ files }) {
  const line = ({ kind, oldPath, added, removed, binary, notes }) =>
    [ChangeKind[kind].toLowerCase(), oldPath, binary ? "binary" : `+${added} -${removed}`, ...notes]
      .filter(Boolean)
      .join(" ");
  return Object.fromEntries(files.map((file) => [file.path, line(file)]));
}

/** A bridge, a project that session "s" ran in, and a phone. Calls go through the tunnel. */
export async function reviewRig(files = {}, start = undefined, below = "") {
  const project = gitProject(files, start);
  const workspace = join(project.workspace, below);
  const bridge = await startTestBridge();
  async function report(event, prompt = "") {
    await (await bridge.hook({ session_id: "s", cwd: workspace, hook_event_name: event, prompt })).output;
    await bridge.owner.checkpoints.listCheckpoints({ session: "s" });
  }
  await report("Stop");
  async function device(terms = {}) {
    const { connection } = await pairPhone(bridge, terms);
    return (name, input = {}) => connection.call(ReviewService.method[name], { workspace, ...input }, "bulk");
  }
  const call = await device();
  const about = ({ listing, files }, path) => ({ listing, fileId: files.find((file) => file.path === path).id });
  return {
    ...project,
    bridge,
    device,
    call,
    about,
    list: (range) => call("listChanges", { session: "s", range: ChangeRange[range] }),
    revert: (list, path, hunk = 0, key = randomUUID()) => call("revert", { ...about(list, path), hunk, key }),
    async turn(work) {
      bridge.advance(6000);
      await report("UserPromptSubmit", randomUUID());
      work();
      await report("Stop");
    },
    async commit(message, paths = []) {
      return call("commit", { message, paths, head: (await call("getRepository")).head, key: randomUUID() });
    },
  };
}
