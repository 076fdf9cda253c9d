// All that differs between systems, for keeping awake and for telling how long the desk has been idle.

/** The system that the bridge runs on. */
export interface Desktop {
  platform: NodeJS.Platform;
  env: NodeJS.ProcessEnv;
}

export interface Tool {
  name: string;
  platform: NodeJS.Platform;
  fits?(env: NodeJS.ProcessEnv): boolean;
  command: [program: string, ...args: string[]];
}

export interface IdleTool extends Tool {
  /** Finds the count in its output. */
  pattern: RegExp;
  unitsPerMs?: number;
  /** It is too slow to start for each reading, so it stays and prints a line for each line that it is given. */
  resident?: boolean;
}

const WHO = "Code Compa";
const WHY = "An agent is working or waiting for you";

function powershell(members: string, script: string): Tool["command"] {
  const whole = `$ErrorActionPreference = 'Stop'; Add-Type -Namespace Compa -Name Desk -MemberDefinition '${members}'; ${script}`;
  return ["powershell.exe", "-NoProfile", "-NonInteractive", "-InputFormat", "None", "-Command", whole];
}

function sessionBus(service: string, path: string, method: string): Tool["command"] {
  return ["dbus-send", "--session", "--print-reply", `--dest=${service}`, path, `${service}.${method}`];
}

/** Without one, dbus-send would start a bus of its own. */
const hasSessionBus = (env: NodeJS.ProcessEnv): boolean => !!env.DBUS_SESSION_BUS_ADDRESS;

/** Each holds off sleep, and not the screen's lock, until its input ends. All that fit are held. */
const INHIBITORS: Tool[] = [
  {
    // Before version 257, systemd lets a user's own desktop suspend in spite of that user's inhibitor.
    name: "gnome-session-inhibit",
    platform: "linux",
    fits: hasSessionBus,
    command: ["gnome-session-inhibit", "--app-id", WHO, "--reason", WHY, "--inhibit", "suspend", "cat"],
  },
  {
    name: "systemd-inhibit",
    platform: "linux",
    // Only the versions that know the flag would ask.
    command: [
      "/bin/sh",
      "-c",
      'flag=--no-ask-password; systemd-inhibit $flag --version >/dev/null 2>&1 || flag=; exec systemd-inhibit $flag "$@"',
      "sh",
      ...["--what=sleep", "--mode=block", `--who=${WHO}`, `--why=${WHY}`, "cat"],
    ],
  },
  { name: "caffeinate", platform: "darwin", command: ["caffeinate", "-i", "cat"] },
  {
    name: "PowerShell",
    platform: "win32",
    // The flags are ES_CONTINUOUS and ES_SYSTEM_REQUIRED.
    command: powershell(
      '[DllImport("kernel32.dll")] static extern uint SetThreadExecutionState(uint flags); ' +
        "public static void Hold() { SetThreadExecutionState(0x80000001); }",
      "[Compa.Desk]::Hold(); [void][Console]::In.ReadToEnd()",
    ),
  },
];

/** The first that answers is used. */
const IDLE_TOOLS: IdleTool[] = [
  {
    name: "GNOME",
    platform: "linux",
    fits: hasSessionBus,
    command: sessionBus("org.gnome.Mutter.IdleMonitor", "/org/gnome/Mutter/IdleMonitor/Core", "GetIdletime"),
    pattern: /^ +uint64 (\d+)$/m,
  },
  {
    // It gives milliseconds, though the interface says seconds, and refuses under Wayland.
    name: "KDE",
    platform: "linux",
    fits: hasSessionBus,
    command: sessionBus("org.freedesktop.ScreenSaver", "/ScreenSaver", "GetSessionIdleTime"),
    pattern: /^ +uint32 (\d+)$/m,
  },
  {
    name: "xprintidle",
    platform: "linux",
    // Under Wayland it would miss all input but that to X11 windows.
    fits: (env) => !!env.DISPLAY && !env.WAYLAND_DISPLAY,
    command: ["xprintidle"],
    pattern: /^(\d+)\s*$/,
  },
  {
    name: "ioreg",
    platform: "darwin",
    command: ["ioreg", "-c", "IOHIDSystem", "-d", "4"],
    pattern: /"HIDIdleTime" = (\d+)/,
    unitsPerMs: 1e6,
  },
  {
    name: "PowerShell",
    platform: "win32",
    // The array is a LASTINPUTINFO: its size, then the tick of the last input. Both ticks wrap, as does their difference.
    command: powershell(
      '[DllImport("user32.dll")] static extern bool GetLastInputInfo([In, Out] uint[] info); ' +
        "public static long Idle() { uint[] info = { 8, 0 }; if (!GetLastInputInfo(info)) return -1; " +
        "return unchecked((uint)Environment.TickCount - info[1]); }",
      "while ($null -ne [Console]::In.ReadLine()) { [Console]::Out.WriteLine([Compa.Desk]::Idle()) }",
    ),
    pattern: /^(\d+)\s*$/,
    resident: true,
  },
];

function usable<Kind extends Tool>(tools: Kind[], { platform, env }: Desktop): Kind[] {
  return tools.filter((tool) => tool.platform === platform && (tool.fits?.(env) ?? true));
}

export const inhibitorsFor = (desktop: Desktop): Tool[] => usable(INHIBITORS, desktop);
export const idleToolsFor = (desktop: Desktop): IdleTool[] => usable(IDLE_TOOLS, desktop);

/** Milliseconds since the last input, if the output tells. */
export function parseIdle({ pattern, unitsPerMs = 1 }: IdleTool, output: string): number | undefined {
  const count = pattern.exec(output)?.[1];
  return count === undefined ? undefined : Number(count) / unitsPerMs;
}
