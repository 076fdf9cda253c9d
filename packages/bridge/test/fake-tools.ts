import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "./harness.ts";

/** A folder to use as all of PATH, so that no tool of the real system can be reached. Each tool is a shell script. */
export function fakeTools(scripts: Record<string, string>) {
  const folder = scratchFolder();
  symlinkSync("/bin/cat", join(folder, "cat"));
  for (const [name, script] of Object.entries(scripts)) {
    const record = `here='${folder}'; printf '%s\\n' "$*" >> "$here/${name}.calls"`;
    writeFileSync(join(folder, name), `#!/bin/sh\n${record}\n${script}\n`, { mode: 0o755 });
  }
  const read = (name) => (existsSync(join(folder, name)) ? readFileSync(join(folder, name), "utf8") : "");
  return {
    folder,
    read,
    write: (name, text) => writeFileSync(join(folder, name), text),
    calls: (name) => read(`${name}.calls`).split("\n").slice(0, -1),
  };
}

/** As the real ones do, it holds for as long as the command in its last argument runs. `state` tells whether it does. */
export const INHIBITOR = `case "$*" in *--version) exit 0;; esac
for last; do :; done
printf held > "$here/state"; "$last"; printf released > "$here/state"`;
