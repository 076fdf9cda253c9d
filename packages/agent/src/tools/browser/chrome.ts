// Starts and ends one Chrome. Of puppeteer only the CDP connection is used, which is a tenth of it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { PLATFORM } from "@compa/local/platform";
import { isRunning } from "@compa/local/processes/running";
import { Connection } from "puppeteer-core/internal/cdp/Connection.js";
import { PipeTransport } from "puppeteer-core/internal/node/PipeTransport.js";
import { marked } from "../marked.ts";
import type { Site } from "../tool.ts";
import { trustedEnv } from "../trusted.ts";
import { LOCAL_HOSTS } from "./address.ts";

const EXIT_MS = 3000;
const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;
const STDERR_KEPT = 600;

const FLAGS = [
  "--headless=new",
  // Chrome exits when the pipe closes, so it also ends with an agent that is killed.
  "--remote-debugging-pipe",
  "--no-startup-window",
  "--no-first-run",
  "--no-default-browser-check",
  "--no-pings",
  "--enable-automation",
  "--mute-audio",
  "--hide-scrollbars",
  "--force-color-profile=srgb",
  "--password-store=basic",
  "--use-mock-keychain",
  "--allow-insecure-localhost",
  "--deny-permission-prompts",
  "--metrics-recording-only",
  "--disable-background-networking",
  "--disable-background-timer-throttling",
  "--disable-backgrounding-occluded-windows",
  "--disable-breakpad",
  "--disable-client-side-phishing-detection",
  "--disable-component-extensions-with-background-pages",
  "--disable-component-update",
  "--disable-crash-reporter",
  "--disable-default-apps",
  "--disable-dev-shm-usage",
  "--disable-domain-reliability",
  "--disable-extensions",
  "--disable-hang-monitor",
  "--disable-prompt-on-repost",
  "--disable-quic",
  "--disable-renderer-backgrounding",
  "--disable-search-engine-choice-screen",
  "--disable-sync",
  "--disable-features=AutofillServerCommunication,BackForwardCache,HttpsUpgrades,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,Translate,WebRtcHideLocalIpsWithMdns,WebUIOmniboxAimPopup,WebUIOmniboxPopup,WebUIReloadButton",
];

const PREFERENCES = {
  // UDP would pass by the proxy.
  webrtc: { ip_handling_policy: "disable_non_proxied_udp" },
  // No prefetching or prerendering.
  net: { network_prediction_options: 2 },
  // Chrome hands mailto: to another program. For other schemes it shows a prompt, behind which the page gets no input.
  policy: {
    url_blocklist: ["*"],
    url_allowlist: ["http", "https", "ws", "wss", "about", "blob", "data"].map((scheme) => `${scheme}:*`),
  },
  printing: { enabled: false },
  safebrowsing: { enabled: false },
  credentials_enable_service: false,
};

/** Without `<-loopback>`, link-local addresses would pass by the proxy too. With no DNS, a name cannot carry data out. */
function fenceFlags(proxyPort: number): string[] {
  const resolved = LOCAL_HOSTS.map((host) => `EXCLUDE ${host.replace(/[[\]]/g, "")}`);
  return [
    `--proxy-server=socks5://127.0.0.1:${proxyPort}`,
    `--proxy-bypass-list=${["<-loopback>", ...LOCAL_HOSTS].join(";")}`,
    `--host-resolver-rules=${["MAP * ~NOTFOUND", ...resolved].join(",")}`,
  ];
}

const remove = (folder: string) => rm(folder, { recursive: true, force: true, maxRetries: 5 }).catch(() => {});

/** A profile's name starts with its agent's process id, so that those of killed agents can be cleared away. */
function newProfile(store: string): string {
  const profiles = join(store, "browser");
  mkdirSync(profiles, { recursive: true, mode: 0o700 });
  for (const name of readdirSync(profiles))
    if (!isRunning(Number.parseInt(name, 10))) void remove(join(profiles, name));
  const profile = mkdtempSync(join(profiles, `${process.pid}-`));
  mkdirSync(join(profile, "Default"));
  writeFileSync(join(profile, "Default", "Preferences"), JSON.stringify(PREFERENCES));
  return profile;
}

export interface Chrome {
  /** Its commands have no time limit of their own. */
  connection: Connection;
  exited: Promise<unknown>;
  close(): Promise<void>;
}

/** `onLost` gets the reason, if Chrome ends by itself or cannot be used any longer. */
export function startChrome(program: string, site: Site, proxyPort: number, onLost: (why: string) => void): Chrome {
  const profile = newProfile(site.store);
  const family = marked(site);
  // Chrome refuses to run as root with its sandbox.
  const asRoot = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  const child = spawn(program, [...FLAGS, ...fenceFlags(proxyPort), ...asRoot, `--user-data-dir=${profile}`], {
    cwd: profile,
    // On Linux, crash reports would otherwise go beside the person's own profile.
    env: { ...trustedEnv(site), ...family.env, CHROME_CONFIG_HOME: profile },
    detached: PLATFORM.posix,
    windowsHide: true,
    stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
  });
  const [, , stderr, commands, replies] = child.stdio;
  let said = "";
  let hasSpoken = false;
  let messageBytes = 0;
  stderr?.setEncoding("utf8").on("data", (text: string) => (said = (said + text).slice(-STDERR_KEPT)));
  child.on("error", (error) => onLost(`${program} could not be started: ${error.message}. Check CODRA_CHROME.`));
  child.on("exit", (code, signal) => {
    const how = signal ?? `exit code ${code}`;
    const advice = "If it is not a Chrome that can run here, set CODRA_CHROME to one.";
    onLost(hasSpoken ? `Chrome ended (${how}).` : `${program} ended at its start (${how}). ${advice}\n${said.trim()}`);
  });
  if (!(commands instanceof Duplex && replies instanceof Duplex)) throw new Error("Chrome has no pipe.");
  replies.on("data", (chunk: Buffer) => {
    hasSpoken = true;
    messageBytes = chunk.includes(0) ? 0 : messageBytes + chunk.length;
    if (messageBytes > MAX_MESSAGE_BYTES) onLost("The page sent or logged more than 64 MiB at once.");
  });
  const connection = new Connection("", new PipeTransport(commands, replies), 0, 0);
  const exited = once(child, "exit").catch(() => {});
  return {
    connection,
    exited,
    async close() {
      for (const pipe of [commands, replies]) pipe.destroy();
      // Given the time, Chrome removes its own files from the temporary folder.
      await Promise.race([exited, sleep(EXIT_MS, undefined, { ref: false })]);
      await family.end(child.exitCode === null && child.signalCode === null ? child.pid : undefined);
      stderr?.destroy();
      await remove(profile);
    },
  };
}
