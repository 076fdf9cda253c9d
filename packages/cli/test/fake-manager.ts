import { join } from "node:path";
import { fakeTools } from "../../bridge/test/fake-tools.ts";
import { idleComputer } from "./running.ts";

/** Runs the launcher in a manager's bare environment, and again after each failure. It notes each exit code. */
const supervise = (launcher) => `(
  until /usr/bin/env -i HOME="$HOME" PATH="$here" COMPA_HEADLESS=1 /bin/sh "${launcher}" bridge; do
    echo $? >> "$here/exits" || exit
  done
  echo 0 >> "$here/exits"
) </dev/null >/dev/null 2>&1 &`;

/** A computer on which the only service manager is a fake, which refuses any call that holds the word in its file `refuse`. */
export function managedComputer(platform, compaHome = ".compa") {
  const script = `if [ -s "$here/refuse" ]; then case "$*" in *$(cat "$here/refuse")*) echo "No bus" >&2; exit 1;; esac; fi
case "$*" in "--user start "*|"kickstart "*) ${supervise("$COMPA_HOME/bin/compa")} ;; esac`;
  const tools = fakeTools({ systemctl: script, launchctl: script });
  // Not for the bridge, which would load that system's SQLite.
  const pretence = `if (process.argv[2] !== "bridge") Object.defineProperty(process, "platform", { value: "${platform}" });`;
  tools.write("platform.cjs", pretence);
  const NODE_OPTIONS = `--require ${join(tools.folder, "platform.cjs")}`;
  const computer = idleComputer();
  const COMPA_HOME = join(computer.home, compaHome);
  Object.assign(computer.env, { PATH: tools.folder, NODE_OPTIONS, COMPA_HOME });
  return { ...computer, tools };
}
