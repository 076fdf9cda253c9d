// What differs between Linux, macOS and Windows. Other code reads a trait here, and never `process.platform`.
// It imports nothing, since the hook loads it.

export interface Platform {
  /** The key for tables of a system's own tools, such as its service manager. */
  name: NodeJS.Platform;
  /**
   * Signals, process groups, `exec`, /bin/sh, Unix sockets, file modes and owners. Windows has, in their place,
   * `taskkill`, cmd and PowerShell, named pipes, and access lists that a file takes from its folder.
   */
  posix: boolean;
  /** Processes, descriptors and routes can be read in /proc. */
  hasProc: boolean;
  /** Its usual file system takes names that differ only in case for the same. */
  foldsCase: boolean;
  /** What a program's file name may end in, the native ending first. */
  programEndings: readonly [string, ...string[]];
  /** Opens a file as a double click would. */
  opener: string;
  /** A UTF-8 locale that is always installed. */
  locale: string;
  /** Where desktop programs keep their settings: the variable that names the folder, or else its place in the home. */
  settings: { variable?: string; inHome: string };
}

const UNIX = {
  posix: true,
  hasProc: false,
  foldsCase: false,
  programEndings: [""],
  opener: "xdg-open",
  locale: "C.UTF-8",
  settings: { variable: "XDG_CONFIG_HOME", inHome: ".config" },
} as const;

const DIFFERENCES: Partial<Record<NodeJS.Platform, Partial<Platform>>> = {
  linux: { hasProc: true },
  darwin: {
    foldsCase: true,
    opener: "open",
    locale: "en_US.UTF-8",
    settings: { inHome: "Library/Application Support" },
  },
  win32: {
    posix: false,
    foldsCase: true,
    // npm installs a program as NAME.cmd, beside a script with no ending that Windows cannot start.
    programEndings: [".exe", ".cmd"],
    opener: "explorer.exe",
    settings: { variable: "APPDATA", inHome: "AppData/Roaming" },
  },
};

export function platformOf(name: NodeJS.Platform): Platform {
  return { name, ...UNIX, ...DIFFERENCES[name] };
}

export const PLATFORM = platformOf(process.platform);
