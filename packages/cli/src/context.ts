import type { Home } from "@compa/local/home";
import type { Installation } from "./installation.ts";

/** What every command is given. */
export interface Context {
  installation: Installation;
  home: Home;
  /** `--json` was given. */
  json: boolean;
  /** A person is there to read a live screen and to press keys. */
  interactive: boolean;
  /** For a bridge that is started, in place of this process's environment. */
  env?: NodeJS.ProcessEnv;
}

export const EXIT = { refused: 1, error: 2, noAnswer: 3 } as const;
