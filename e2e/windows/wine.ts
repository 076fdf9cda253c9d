// The Windows build of Node and cmd run under Wine. PowerShell does not, so SHELLS are Linux builds, which parse alike.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect } from "vitest";

export const COMPA = join(import.meta.dirname, "../../dist/compa.cjs");
export const SHELLS = [
  ["pwsh", "-NoProfile", "-NonInteractive", "-Command"],
  ["bash", "-c"],
];

/** A Windows computer for one test file. `variables` are in the environment of all that runs on it. */
export function wineComputer(variables) {
  const scratch = mkdtempSync(join(tmpdir(), "compa-windows-"));
  const env = {
    PATH: process.env.PATH,
    HOME: scratch,
    LANG: "C.UTF-8",
    WINEDEBUG: "-all",
    WINEDLLOVERRIDES: "mscoree,mshtml=",
    POWERSHELL_TELEMETRY_OPTOUT: "1",
    POWERSHELL_UPDATECHECK: "Off",
    ...variables,
  };

  /** Input and output are files, because Node under Wine cannot use a Unix pipe. */
  async function run(program, args, { input = "", cwd = scratch, ...moreEnv } = {}) {
    const folder = mkdtempSync(join(scratch, "run-"));
    writeFileSync(join(folder, "in"), input);
    const output = openSync(join(folder, "out"), "a");
    const stdio = [openSync(join(folder, "in"), "r"), output, output];
    const [code] = await once(spawn(program, args, { env: { ...env, ...moreEnv }, cwd, stdio }), "exit");
    for (const file of new Set(stdio)) closeSync(file);
    const text = readFileSync(join(folder, "out"), "utf8");
    expect(code, text).toBe(0);
    return text;
  }

  beforeAll(async () => {
    expect(process.env.WINDOWS_NODE_DIR, "Set WINDOWS_NODE_DIR to a folder that holds node.exe").toBeDefined();
    expect(process.env.WINDOWS_BASH, "Set WINDOWS_BASH to the bash.exe of MSYS2").toBeDefined();
    await run("wine", ["winecfg", "-v", "win10"]);
  });

  afterAll(() => {
    for (const flag of ["--kill", "--wait"]) spawnSync("wineserver", [flag], { env });
    rmSync(scratch, { recursive: true, force: true });
  });

  return { scratch, env, run, users: join(scratch, ".wine/drive_c/users") };
}
