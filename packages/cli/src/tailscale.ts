import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { codeOf } from "@compa/local/errors";
import { oneLine } from "./terminal/text.ts";

/** The app from the App Store puts no command on the PATH. */
const MAC_APP = "/Applications/Tailscale.app/Contents/MacOS/Tailscale";
/** The first is HTTPS's own, and the others are for when something else is served there. */
const PORTS = [443, 8443, 10_000];
const ANSWER_WITHIN_MS = 20_000;

/** What we read of `tailscale status --json`. */
interface Status {
  BackendState?: string;
  Self?: { DNSName?: string } | null;
}

/** What we read of `tailscale serve status --json`. */
interface ServeConfig {
  TCP?: Record<string, unknown>;
  Web?: Record<string, { Handlers?: Record<string, { Proxy?: string }> }>;
  Foreground?: Record<string, ServeConfig>;
}

/** With `attended` it may print a link to Tailscale's consent page and wait there, so its words go to the person. */
function tailscale(args: string[], attended = false): string {
  const { error, status, stdout, stderr } = spawnSync(existsSync(MAC_APP) ? MAC_APP : "tailscale", args, {
    encoding: "utf8",
    maxBuffer: Number.POSITIVE_INFINITY,
    ...(attended ? { stdio: ["inherit", process.stderr, "inherit"] } : { timeout: ANSWER_WITHIN_MS }),
  });
  if (codeOf(error) === "ENOENT") {
    throw new Error('There is no "tailscale" command. Install Tailscale here and on the phone, and sign in on both.');
  }
  if (status === 0) return stdout ?? "";
  const said = oneLine(stderr || error?.message || "");
  throw new Error(`"tailscale ${args.join(" ")}" failed. ${said && `${said} `}Correct that, then try again.`);
}

function read<Output>(...args: string[]): Output | null {
  const output = tailscale([...args, "--json"]);
  try {
    return JSON.parse(output);
  } catch {
    throw new Error(`"tailscale ${args.join(" ")} --json" printed no JSON. Update Tailscale to 1.52 or later.`);
  }
}

function serveConfig(): ServeConfig {
  return read<ServeConfig>("serve", "status") ?? {};
}

function target(bridgePort: number): string {
  return `http://127.0.0.1:${bridgePort}`;
}

function forwards(config: ServeConfig, hostname: string, port: number, bridgePort: number): boolean {
  return config.Web?.[`${hostname}:${port}`]?.Handlers?.["/"]?.Proxy === target(bridgePort);
}

function isTaken(config: ServeConfig, port: number): boolean {
  return [config, ...Object.values(config.Foreground ?? {})].some(({ TCP }) => TCP?.[port] !== undefined);
}

/**
 * Has Tailscale serve the bridge over HTTPS, inside the tailnet only, and returns the origin. It replaces nothing
 * but our own forwarding to `earlierPort`.
 */
export function startServing(bridgePort: number, earlierPort = bridgePort): string {
  const status = read<Status>("status");
  if (status?.BackendState !== "Running") throw new Error('Tailscale is not connected. Run "tailscale up" first.');
  const hostname = status.Self?.DNSName?.replace(/\.$/, "");
  if (!hostname) throw new Error("This computer has no name in the tailnet. Turn on MagicDNS in its admin console.");
  const config = serveConfig();
  const ours = PORTS.find((port) => [bridgePort, earlierPort].some((to) => forwards(config, hostname, port, to)));
  const port = ours ?? PORTS.find((candidate) => !isTaken(config, candidate));
  if (!port) throw new Error(`Tailscale already serves ports ${PORTS.join(", ")}. See "tailscale serve status".`);
  tailscale(["serve", "--bg", `--https=${port}`, target(bridgePort)], true);
  // Where HTTPS is not enabled for the tailnet, it can say how to do that and still exit with 0.
  if (!forwards(serveConfig(), hostname, port, bridgePort)) {
    throw new Error("Tailscale did not start serving. Enable HTTPS certificates for the tailnet, then try again.");
  }
  return new URL(`https://${hostname}:${port}`).origin;
}

/** Leaves alone whatever else has been put in our place since. */
export function stopServing(origin: string, bridgePort: number): void {
  const url = new URL(origin);
  const port = Number(url.port || 443);
  if (forwards(serveConfig(), url.hostname, port, bridgePort)) {
    tailscale(["serve", `--https=${port}`, "--set-path=/", "off"]);
  }
}
