// How a command is started, with or without a sandbox around it.
import { PLATFORM, type Platform } from "@compa/local/platform";
import { POWERSHELL } from "@compa/local/processes/windows";
import { quoted } from "@compa/local/text/quoted";
import { type Site, ToolError } from "../tool.ts";
import { trustedProgram } from "../trusted.ts";

export interface Launch {
  program: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  /** The program stays as the parent of the command, whose processes all end at once when it does. */
  supervises?: boolean;
}

export interface Command {
  text: string;
  /** It keeps its terminal as input, since many servers and watchers end when their input does. */
  background: boolean;
}

/** Nobody is there to turn a page, close an editor or type a password. */
const UNATTENDED = {
  PAGER: "cat",
  GIT_PAGER: "cat",
  MANPAGER: "cat",
  GH_PAGER: "cat",
  AWS_PAGER: "",
  EDITOR: "false",
  VISUAL: "false",
  GIT_EDITOR: "true",
  GIT_TERMINAL_PROMPT: "0",
  GCM_INTERACTIVE: "never",
  DEBIAN_FRONTEND: "noninteractive",
  BROWSER: "none",
  NO_COLOR: "1",
  npm_config_progress: "false",
  npm_config_update_notifier: "false",
};

/** On a terminal these wait for a key, whatever their input is. */
const NO_PAGERS =
  'less() { local a; for a; do shift; [[ $a == [-+]* ]] || set -- "$@" "$a"; done; cat "$@"; }; more() { less "$@"; }; export -f less more';

/** The command travels in a variable, so that no layer around it has to quote it. */
export const RUN_COMMAND = `${NO_PAGERS}; eval "unset CODRA_COMMAND; $CODRA_COMMAND"`;

/** node-pty leaves every other terminal of this process open in a child. */
const CLOSE_INHERITED = `for fd in /dev/fd/*; do fd=\${fd##*/}; [ "$fd" -gt 2 ] && eval "exec $fd>&-"; done`;
/** The kernel copies output far faster when it need not turn each \n into \r\n. */
const PLAIN_TERMINAL = "/bin/stty -opost -echo 2>/dev/null";

export function bashOf(site: Site): string {
  const bash = trustedProgram(site, "bash");
  if (!bash) throw new ToolError("Commands need bash, which is not on PATH. Ask the person to install it.");
  return bash;
}

/** `line` is a shell's words for a program that runs RUN_COMMAND. */
export function posixLaunch(site: Site, command: Command, line: string, env: NodeJS.ProcessEnv): Launch {
  const script = `${CLOSE_INHERITED}; ${PLAIN_TERMINAL}; exec ${line}${command.background ? "" : " </dev/null"}`;
  return {
    program: bashOf(site),
    // This shell is outside the sandbox. With -p it reads no BASH_ENV, and with --norc no ~/.bashrc under ssh.
    args: ["--norc", "-p", "-c", script],
    env: { LANG: PLATFORM.locale, ...env, ...UNATTENDED, CODRA_COMMAND: command.text },
  };
}

export function bareLaunch(site: Site, command: Command, platform: Platform = PLATFORM): Launch {
  if (platform.posix) return posixLaunch(site, command, `${quoted(bashOf(site))} -c ${quoted(RUN_COMMAND)}`, site.env);
  // By itself PowerShell turns every failure into 1.
  const script = `${command.text}\nif (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE } else { exit 1 } }`;
  return {
    program: POWERSHELL,
    args: ["-NoProfile", "-NonInteractive", "-EncodedCommand", Buffer.from(script, "utf16le").toString("base64")],
    env: { ...site.env, ...UNATTENDED },
  };
}
