import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, sep } from "node:path";
import type { Home } from "@compa/local/home";
import { PLATFORM } from "@compa/local/platform";
import { setAsideNotes } from "@compa/local/set-aside";
import type { Context } from "../context.ts";
import { type Finding, ok, problem, warning } from "./finding.ts";

function checkHome(home: Home): Finding[] {
  if (!existsSync(home.dir)) return [ok("home", `${home.dir} will be made at the first start.`)];
  // Windows has no such modes, and a profile folder is private there.
  if (!PLATFORM.posix) {
    return home.dir.toLowerCase().startsWith(join(homedir(), sep).toLowerCase())
      ? [ok("home", `${home.dir} is in your profile.`)]
      : [warning("home", `${home.dir} is outside your profile, where other users may read it. Check its permissions.`)];
  }
  const paths = [home.dir, home.ownerToken, home.askToken].filter((path) => existsSync(path));
  const faults = paths.flatMap((path) => {
    const { uid, mode } = statSync(path);
    if (uid !== process.getuid?.()) {
      return problem("home", `${path} belongs to another user. Was compa run with sudo? Take it back with chown.`);
    }
    return mode & 0o077 ? problem("home", `${path} is open to other users. Run "chmod go-rwx" on it.`) : [];
  });
  return faults.length > 0 ? faults : [ok("home", `${home.dir} is private.`)];
}

export function checkFiles({ installation, home }: Context): Finding[] {
  const missing = [installation.hook, join(installation.webRoot, "index.html")].filter((file) => !existsSync(file));
  const program =
    missing.length > 0
      ? problem(
          "program",
          `Missing: ${missing.join(", ")}. Install the package again; in a checkout, run "npm run build".`,
        )
      : ok("program", `Version ${installation.version} on Node ${process.versions.node}.`);
  return [program, ...checkHome(home), ...setAsideNotes(home).map((note) => warning("database", note))];
}
