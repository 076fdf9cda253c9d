import { spawn } from "node:child_process";

/** In the environment of all that a terminal starts, so that even a daemon can be found. */
export const MARK = "COMPA_TERMINAL";

// Takes the shell's process id, the mark and the terminal's device, and acts when its input ends.
const SCRIPT = `
read -r _
if [ -r /proc/self/stat ]; then
  session=$1 mark=$2
  members() {
    {
      grep -ls "^[0-9]* (.*) [^Z] [0-9]* [0-9]* $session " /proc/[0-9]*/stat
      grep -lsF "$mark" /proc/[0-9]*/environ
    } | cut -d/ -f3
  }
else
  found=$(ps -o pid= -t "\${3#/dev/}")
  members() { for pid in $found; do kill -0 "$pid" && echo "$pid"; done; }
fi
all=$(members)
kill -HUP $all
kill -CONT $all
for signal in 0 0 0 0 0 KILL KILL KILL; do
  sleep 0.1
  all=$(members)
  [ -n "$all" ] || exit 0
  kill -$signal $all
done`;

interface Watched {
  pid: number;
  mark: string;
  device: string;
  descriptor: number;
}

/**
 * Starts a small process that ends all of a terminal's, when the returned function is called or the bridge dies. It
 * holds the terminal open, so that its programs can still be told by it.
 */
export function startReaper({ pid, mark, device, descriptor }: Watched): () => Promise<void> {
  const reaper = spawn("/bin/sh", ["-c", SCRIPT, "compa-reaper", String(pid), `${MARK}=${mark}`, device], {
    detached: true,
    cwd: "/",
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}`, LC_ALL: "C" },
    stdio: ["pipe", "ignore", "ignore", descriptor],
  });
  const done = new Promise<void>((resolve) => reaper.on("error", () => resolve()).on("exit", () => resolve()));
  return () => {
    reaper.stdin?.destroy();
    return done;
  };
}
