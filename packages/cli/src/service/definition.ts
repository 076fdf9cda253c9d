import type { Home } from "@compa/local/home";

export type Call = [program: string, ...args: string[]];

/** What a service is made for. */
export interface Plan {
  name: string;
  home: Home;
  /** The `compa` launcher, whose path outlasts Node and the package, and which sets COMPA_HOME. */
  launcher: string;
  node: string;
  env: NodeJS.ProcessEnv;
}

/** A service as one system's manager wants it. */
export interface Service {
  /** For people: "systemd user unit". */
  kind: string;
  /** It is installed if this file exists. */
  file: string;
  /** By path. Throws if a path cannot be expressed. */
  contents(): Record<string, string | Buffer>;
  /** Any other files that belong to it. */
  otherFiles: string[];
  /** Succeeds if the manager can be reached. */
  probe: Call;
  /** Made before `register` and before `start`. These fail if there is nothing to clear. */
  clear: { beforeRegister: Call[]; beforeStart: Call[] };
  register: Call[];
  start: Call;
  /** Succeeds if the manager knows the service. */
  query: Call;
  unregister: Call;
}

/** A manager's own PATH is bare, and the launcher looks there once the Node that it names is gone. */
function servicePath({ env }: Plan): string {
  const folders = [...(env.PATH ?? "").split(":"), "/usr/local/bin", "/usr/bin", "/bin", "/usr/sbin"];
  return [...new Set(folders.filter((folder) => folder.startsWith("/")))].join(":");
}

const WAY_OUT = /^(?:(?:https?|all|no)_proxy|NODE_EXTRA_CA_CERTS)$/i;

/** A manager does not read the shell's profile, where the proxy that the relay link and pushes need is often set. */
export function serviceEnvironment(plan: Plan): [name: string, value: string][] {
  const wayOut = Object.entries(plan.env).filter(([name]) => WAY_OUT.test(name));
  return [["PATH", servicePath(plan)], ...wayOut.map(([name, value = ""]): [string, string] => [name, value])];
}

export function xmlText(text: string): string {
  if (/\p{Cc}/u.test(text)) throw new Error(`A service cannot name ${JSON.stringify(text)}. Use a plainer path.`);
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
