// Programs that run another command. programs/options.ts explains the notation.
import { byName } from "../call.ts";
import type { Level } from "../rating.ts";

export interface Wrapper {
  options: string;
  /** Operands that come before the command. */
  skip?: number;
  /** The command is shell code. */
  code?: boolean;
  /** What it adds to the command's own risk. With none, and no option but those listed, it adds nothing. */
  adds?: [Level, string];
}

const AS_ANOTHER: Wrapper["adds"] = ["high", "Runs as the administrator or another user"];
const CHANGED: Wrapper["adds"] = ["medium", "Runs a command in a changed environment"];
const PACKAGE: Wrapper["adds"] = ["medium", "Runs a package's program, downloading it if need be"];

export const WRAPPERS = byName<Wrapper>({
  "timeout gtimeout": { options: "-v -sk= --signal= --kill-after= --preserve-status --foreground", skip: 1 },
  nice: { options: "-# -n= --adjustment=" },
  time: { options: "-pvl -f= -o> --output>" },
  stdbuf: { options: "-ioe=" },
  "command builtin": { options: "-p" },
  "sudo doas pkexec run0": { options: "-ugpCDhRrTtU= --user= --group=", adds: AS_ANOTHER },
  "su runuser": { options: "-sgu= -c! --command!", skip: 1, adds: AS_ANOTHER },
  "chroot gosu": { options: "", skip: 1, adds: AS_ANOTHER },
  nsenter: { options: "-t= --target=", adds: AS_ANOTHER },
  "nohup setsid exec busybox caffeinate unbuffer chronic noglob unshare xvfb-run proxychains torsocks fakeroot cross-env shx wsl":
    { options: "-a=", adds: CHANGED },
  "ionice strace ltrace": { options: "-cnpes= -o>", adds: CHANGED },
  "taskset chrt": { options: "", skip: 1, adds: CHANGED },
  flock: { options: "-wE= -c!", skip: 1, adds: CHANGED },
  script: { options: "-c! --command!", skip: 1, adds: CHANGED },
  sshpass: { options: "-pf=", adds: CHANGED },
  dotenv: { options: "-ev=", adds: CHANGED },
  "watch entr": { options: "-n= --interval=", code: true, adds: ["medium", "Runs a command again and again"] },
  "npx pnpx bunx uvx": { options: "-pw= -c! --package= --call! --from= --with=", adds: PACKAGE },
});

/** Those that do so only after a verb. */
export const WRAPPING_VERBS = byName({
  "npm pnpm yarn bun": /^(exec|dlx|x)$/,
  "uv poetry pipenv pdm hatch pipx conda rye op doppler railway": /^run$/,
  "bundle mise asdf rbenv pyenv composer": /^exec$/,
});
