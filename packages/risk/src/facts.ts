export interface Entry {
  name: string;
  kind: "file" | "folder" | "link";
}

export interface Repository {
  root: string;
  /** Its own settings and its submodules', with keys in lower case. */
  config: [key: string, value: string][];
  /** The names of its hooks. */
  hooks: string[];
}

/** What the level depends on. Each answer is quick. Paths are absolute and use `/`; `C:\x` is `/c/x`. */
export interface Facts {
  home: string;
  compaHome: string;
  /** The first is the one that `mktemp` uses. */
  temp: string[];
  /** Agents' settings folders that a variable has moved. */
  agentFolders: string[];
  /** Follows links as far as the path exists, dangling ones too. Undefined for a loop. */
  realpath(path: string): string | undefined;
  isFolder(path: string): boolean;
  /** Empty if it is no folder. */
  list(folder: string): Entry[];
  /** The globs for names that the folder's ignore files bring back with a `!`. */
  unignored(folder: string): string[];
  /** Those of the nearest package.json at or above the folder. */
  scripts(folder: string): { folder: string; scripts: Map<string, string> } | undefined;
  repository(folder: string): Repository | undefined;
}

/** What only adds detail to reasons, and may take time. */
export interface SlowFacts {
  countFiles(path: string, workspace: string): Promise<{ files: number; notInGit: number } | undefined>;
}
