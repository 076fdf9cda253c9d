// Lets a command use Unix sockets of its own, as tsx does, and no others. A filter of system calls cannot see a socket's
// path; Landlock can since its ninth version. Node cannot make its calls, so Perl does.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { quoted } from "@compa/local/text/quoted";
import type { Site } from "../../tool.ts";
import { trustedProgram } from "../../trusted.ts";

/** The same on every processor. */
const [CREATE_RULESET, ADD_RULE, RESTRICT_SELF] = [444, 445, 446];
const RESOLVE_UNIX = 1 << 16;
/** Moving a file to another folder, which any ruleset forbids unless it says otherwise. */
const REFER = 1 << 13;

const HAS_IT = `exit(syscall(${CREATE_RULESET}, 0, 0, 1) < 9)`;
/** Its arguments are the folder whose sockets are open to all of the session's commands, and then a program. */
const FENCE = [
  `$handled = pack("Q", ${RESOLVE_UNIX | REFER});`,
  `$rules = syscall(${CREATE_RULESET}, $handled, 8, 0);`,
  `for (["/", ${REFER}], [shift, ${RESOLVE_UNIX}]) {`,
  `open(my $folder, "<", $$_[0]) or die "Landlock: $!";`,
  `$rule = pack("Ql", $$_[1], fileno $folder);`,
  `syscall(${ADD_RULE}, $rules, 1, $rule, 0) == 0 or die "Landlock: $!" }`,
  `syscall(${RESTRICT_SELF}, $rules, 0) == 0 or die "Landlock: $!";`,
  `exec @ARGV or die $!`,
].join(" ");

/** From a script for bash, one that runs it behind the fence or not at all. */
export type Fence = (script: string, sockets: string) => string;

/** Undefined on an older kernel, or with no Perl. */
export async function socketFence(site: Site, bash: string): Promise<Fence | undefined> {
  const perl = trustedProgram(site, "perl");
  const works = perl && (await promisify(execFile)(perl, ["-e", HAS_IT], { env: {} }).catch(() => false));
  if (!works) return undefined;
  return (script, sockets) =>
    `PERL_BADLANG=0 exec ${[perl, "-e", FENCE, sockets, bash, "-c", script].map(quoted).join(" ")}`;
}
