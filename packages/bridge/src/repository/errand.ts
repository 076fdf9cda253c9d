import { PLATFORM } from "@compa/local/platform";
import { type Errand, type Outcome, runErrandFor } from "@compa/local/processes/errand";
import { newMark, startWatchdog, sweep } from "@compa/local/processes/family";
import { MARK_VARIABLE } from "@compa/local/processes/mark";
import { maskSecrets } from "@compa/risk/mask";

export function runErrand(program: string, args: string[], errand: Errand): Promise<Outcome> {
  return runErrandFor({ env: process.env, mask: maskSecrets }, program, args, errand);
}

/** As `runErrand`, but nothing that it starts outlives it or the bridge. Not for git, which would leave its locks. */
export async function runContained(line: string, errand: Errand, sweeper: string): Promise<Outcome> {
  const mark = newMark();
  let root: number | undefined;
  // First, so that there is no moment in which the bridge could die and leave the command unwatched.
  const watchdog = PLATFORM.posix ? startWatchdog(sweeper, { mark }) : undefined;
  const onStart = (pid: number): void => {
    if (!PLATFORM.posix) return;
    root = pid;
    watchdog?.stdin?.write(`${pid}\n`);
  };
  const variables = { ...errand.variables, [MARK_VARIABLE]: mark };
  const outcome = await runErrand(line, [], { ...errand, variables, onStart, shell: true });
  await sweep({ mark, root });
  watchdog?.kill("SIGKILL");
  return outcome;
}
