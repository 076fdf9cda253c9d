import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { PLATFORM } from "@compa/local/platform";

interface Firewall {
  platform: NodeJS.Platform;
  /** Needs no special rights. */
  query: [program: string, ...args: string[]];
  active: RegExp;
  advice(port: number): string;
}

const FIREWALLS: Firewall[] = [
  {
    platform: "linux",
    query: ["cat", "/etc/ufw/ufw.conf"],
    active: /^ENABLED=yes/m,
    advice: (port) => `ufw is on. Open the port with "sudo ufw allow ${port}/tcp".`,
  },
  {
    platform: "linux",
    query: ["systemctl", "is-active", "firewalld"],
    active: /^active/,
    advice: (port) => `firewalld is on. Open the port with "sudo firewall-cmd --add-port=${port}/tcp".`,
  },
  {
    platform: "linux",
    query: ["uname", "-r"],
    active: /microsoft/i,
    advice: () => 'This is WSL, which hides behind Windows unless .wslconfig has "networkingMode=mirrored".',
  },
  {
    platform: "darwin",
    query: ["/usr/libexec/ApplicationFirewall/socketfilterfw", "--getglobalstate"],
    active: /State = [12]/,
    advice: () =>
      `The firewall is on. In System Settings, Network, Firewall, let ${process.execPath} accept connections.`,
  },
  {
    platform: "win32",
    query: ["netsh", "advfirewall", "show", "currentprofile", "state"],
    active: /\bON\b/,
    advice: () =>
      `Windows Firewall is on. Mark this network as private, and allow ${process.execPath} on private networks.`,
  },
];

/** Advice for each thing on this computer that may be keeping connections out. */
export async function firewallAdvice(port: number): Promise<string[]> {
  const advice = FIREWALLS.filter(({ platform }) => platform === PLATFORM.name).map(async (firewall) => {
    const [program, ...args] = firewall.query;
    const { stdout } = await promisify(execFile)(program, args, { timeout: 3000 }).catch(() => ({ stdout: "" }));
    return firewall.active.test(stdout) ? [firewall.advice(port)] : [];
  });
  return (await Promise.all(advice)).flat();
}
