import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Rig } from "../rig.ts";

const ROOT = join(import.meta.dirname, "../..");

/** Gives a rig a PATH with no real agent on it, and scripts in place of the outside programs. */
export function addStandIns({ folder, env }: Rig, modelUrl: string): void {
  const bin = join(folder, "stand-ins");
  const scripts = {
    gemini: `exec node "${join(ROOT, "packages/bridge/test/driven-agent.mjs")}"`,
    tailscale: `exec node "${join(ROOT, "packages/cli/test/stand-in-tailscale.mjs")}" "$@"`,
    gh: "cat >/dev/null; echo https://github.com/shop/shop/pull/1",
    browser: "",
  };
  mkdirSync(bin);
  symlinkSync(process.execPath, join(bin, "node"));
  for (const [name, line] of Object.entries(scripts)) {
    writeFileSync(join(bin, name), `#!/bin/sh\n${line}\n`, { mode: 0o755 });
  }
  Object.assign(env, { PATH: `${bin}:/usr/bin:/bin`, SHELL: "/bin/sh", BROWSER: "browser", CODRA_BASE_URL: modelUrl });
  const files = {
    ".profile": `PATH="${env.PATH}"; PS1='ready> '\n`,
    ".gitconfig": "[user]\nname = Bench\nemail = bench@example.com\n[gc]\nauto = 0\n",
    // What the scripted agent keeps in its workspace.
    ".config/git/ignore": ".agent-log\n.*-*-*-*-*\n",
    "tailscale.json": JSON.stringify({ backend: "Running", httpsEnabled: true }),
  };
  mkdirSync(join(folder, ".config/git"), { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
}
