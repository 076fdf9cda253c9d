import { readFileSync, statSync, unwatchFile, watchFile } from "node:fs";
import type { AgentHost } from "../adapter.ts";
import { consentFile } from "./consent.ts";
import type { Daemon } from "./daemon.ts";

/** `watchFile` polls outside JavaScript, follows links, and needs neither the file nor its folder to exist. */
const WATCHING = { interval: 1000, persistent: false };
/** A socket appears before it listens. One that stays dead is left alone until it is replaced. */
const RETRY_MS = [200, 1000, 5000];

function consentedSocket(file: string): string | undefined {
  try {
    const { socket }: { socket?: unknown } = JSON.parse(readFileSync(file, "utf8"));
    return typeof socket === "string" ? socket : undefined;
  } catch {
    return undefined;
  }
}

/** The address is a link into the shared temporary folder, where another user could have put a socket. */
function isOwnSocket(path: string): boolean {
  try {
    const stats = statSync(path);
    return stats.isSocket() && stats.uid === process.getuid?.();
  } catch {
    return false;
  }
}

/** Keeps us attached to Codex's daemon whenever it runs and the person has connected Codex, and only then. */
export class Dialer {
  readonly #host: AgentHost;
  readonly #onFollow: (session: string) => void;
  #socket: string | undefined;
  #daemon: Promise<Daemon | undefined> | undefined;
  #failures = 0;
  #retry: NodeJS.Timeout | undefined;
  #stopped = false;

  readonly #changed = (): void => {
    this.#failures = 0;
    void this.attach();
  };

  constructor(host: AgentHost, onFollow: (session: string) => void) {
    this.#host = host;
    this.#onFollow = onFollow;
    watchFile(consentFile(host.home), WATCHING, this.#changed);
    void this.attach();
  }

  /** The daemon, if it can be reached now. */
  async attach(): Promise<Daemon | undefined> {
    if (this.#stopped) return undefined;
    const socket = consentedSocket(consentFile(this.#host.home));
    if (socket !== this.#socket) this.#turnTo(socket);
    if (!this.#daemon && socket && isOwnSocket(socket)) this.#dial(socket);
    return this.#daemon;
  }

  stop(): void {
    this.#stopped = true;
    unwatchFile(consentFile(this.#host.home), this.#changed);
    this.#turnTo(undefined);
  }

  #turnTo(socket: string | undefined): void {
    clearTimeout(this.#retry);
    if (this.#socket) unwatchFile(this.#socket, this.#changed);
    if (socket) watchFile(socket, WATCHING, this.#changed);
    this.#socket = socket;
    void this.#daemon?.then((daemon) => (this.#stopped ? daemon?.leave() : daemon?.close()));
    this.#daemon = undefined;
  }

  #dial(socket: string): void {
    const lost = (): void => {
      if (this.#daemon !== dialing) return;
      this.#daemon = undefined;
      const delay = RETRY_MS[this.#failures++];
      if (delay) this.#retry = setTimeout(() => void this.attach(), delay).unref();
    };
    const dialing: Promise<Daemon | undefined> = import("./daemon.ts")
      .then(async ({ Daemon }) => {
        const daemon = await Daemon.attach(socket, this.#host, this.#onFollow);
        this.#failures = 0;
        void daemon.closed.then(lost);
        return daemon;
      })
      .catch((error: unknown) => {
        if (this.#failures === RETRY_MS.length) this.#host.log.warn(`Codex's daemon does not answer: ${error}`);
        lost();
        return undefined;
      });
    this.#daemon = dialing;
  }
}
