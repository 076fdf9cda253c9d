/** How the bridge runs one agent over ACP. All that differs between agents in a driven session is here. */
export interface Driving {
  program: string;
  args: string[];
  /** `program` is our own executable, which is run from our package and with our Node. */
  builtIn?: true;
  /** With these after `args` it starts nothing, and fails with the next step on stderr unless it is set up. */
  checkArgs?: string[];
  /** It reads its key and settings once, so a turn's error ends it, and the next message meets what was corrected. */
  endsAtError?: true;
  /** The variables that choose its model, the first by name. A session keeps them, so they must not be for keys. */
  modelVariables?: string[];
  /** An npm package that we install on request, or else how a person gets the agent. */
  source: AdapterPackage | string;
  /** What to do at the computer when it is not logged in. */
  login: string;
  /** A session starts in the first of these that the agent offers. With none, it starts in the agent's own. */
  askingModes: string[];
  /** The modes in which it approves some or all actions by itself. */
  approvingModes: string[];
  /** Matches a reply that is really its report of a change of mode, and captures the mode. */
  modeReport?: RegExp;
  /** Opens a session in a terminal, as `program resume ID`. Without it, sessions cannot move to or from the desk. */
  desk?: { program: string; resume: string; modeArgs: Record<string, string[]> };
  /** Changes to the agent's environment. Undefined removes a variable. */
  environment?(given: NodeJS.ProcessEnv, workspace: string): NodeJS.ProcessEnv | Promise<NodeJS.ProcessEnv>;
}

export interface AdapterPackage {
  name: string;
  /** Pinned, because on an older Node npm silently picks a release from long ago. */
  version: string;
  entry: string;
  megabytes: number;
  /** The oldest release of Node that it runs on. */
  node: string;
}
