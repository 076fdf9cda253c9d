import { RelayState, RemoteService, type SetRelayRequest } from "@compa/proto/remote";
import { TOKEN_SHAPE } from "@compa/serve/relay-proof";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Devices } from "../devices/index.ts";
import type { Settings } from "../journal/settings.ts";
import type { Log } from "../log.ts";
import type { Api } from "../server/api.ts";
import type { LinkStatus, RelayLink } from "./relay-link.ts";

const MAX_URL_LENGTH = 240;

interface Saved {
  url: string;
  token: string;
  appUrl: string;
}

interface Parts {
  settings: Settings;
  devices: Devices;
  log: Log;
  /** Aborts when the bridge stops. */
  signal: AbortSignal;
}

/** The text is never quoted, since it may be a token in the wrong place. */
function baseUrl(text: string, what: string): string {
  const url = /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  const base = url && url.origin + url.pathname.replace(/\/+$/, "");
  if (base && base.length < MAX_URL_LENGTH && !(url.username || url.password || url.search || url.hash)) return base;
  const form = `as https://host, with no password or query, in under ${MAX_URL_LENGTH} characters`;
  throw new ConnectError(`Give ${what} ${form}.`, Code.InvalidArgument);
}

/** Which relay the bridge uses, if any. */
class Remote {
  readonly #parts: Parts;
  #current: { saved: Saved; link: RelayLink } | undefined;
  /** Changes are made in turn, so that the last one asked for stands. */
  #changing: Promise<unknown> = Promise.resolve();

  constructor(parts: Parts) {
    this.#parts = parts;
    parts.signal.addEventListener("abort", () => this.#current?.link.close());
  }

  get status(): (LinkStatus & { url: string; appUrl: string }) | undefined {
    const current = this.#current;
    return current && { ...current.link.status, url: current.saved.url, appUrl: current.saved.appUrl };
  }

  async resume(): Promise<void> {
    const stored = this.#parts.settings.get("relay");
    if (!stored) return;
    const saved: Saved = JSON.parse(stored);
    this.#use({ saved, link: await this.#link(saved, () => {}) });
  }

  set(request: SetRelayRequest): Promise<void> {
    return this.#inTurn(async () => {
      const saved = this.#complete(request);
      let heard: (status: LinkStatus) => void = () => {};
      const outcome = new Promise<LinkStatus>((resolve) => {
        heard = resolve;
      });
      const link = await this.#link(saved, heard);
      try {
        const { state, problem } = await outcome;
        if (state !== RelayState.CONNECTED) {
          throw new ConnectError(`${problem} Nothing was changed.`, Code.FailedPrecondition);
        }
        this.#parts.settings.set("relay", JSON.stringify(saved));
      } catch (error) {
        link.close();
        throw error;
      }
      this.#use({ saved, link });
      this.#parts.log.info(`Now using the relay at ${saved.url}.`);
    });
  }

  clear(): Promise<void> {
    return this.#inTurn(async () => {
      this.#parts.settings.set("relay", "");
      this.#use(undefined);
    });
  }

  #inTurn(change: () => Promise<void>): Promise<void> {
    const done = this.#changing.then(change);
    this.#changing = done.catch(() => {});
    return done;
  }

  #complete(request: SetRelayRequest): Saved {
    const url = baseUrl(request.url, "the relay's URL");
    const appUrl = request.appUrl && baseUrl(request.appUrl, "--app-url");
    if (appUrl.startsWith("https:") && url.startsWith("http:")) {
      throw new ConnectError(
        "An HTTPS page cannot call a plain-HTTP relay. Use the relay's https:// URL.",
        Code.InvalidArgument,
      );
    }
    const known = this.#current?.saved;
    const token = request.token.trim() || (known?.url === url ? known.token : "");
    if (TOKEN_SHAPE.test(token)) return { url, token, appUrl };
    throw new ConnectError(
      'Give --token the one line that "compa relay token" prints on the relay.',
      Code.InvalidArgument,
    );
  }

  async #link(saved: Saved, changed: (status: LinkStatus) => void): Promise<RelayLink> {
    const { RelayLink } = await import("./relay-link.ts");
    const link: RelayLink = new RelayLink(saved, await this.#parts.devices.linking(), (status) => {
      if (link === this.#current?.link) this.#parts.log.info(status.problem || "Connected to the relay.");
      changed(status);
    });
    return link;
  }

  #use(next: { saved: Saved; link: RelayLink } | undefined): void {
    const previous = this.#current;
    this.#current = next;
    if (this.#parts.signal.aborted) next?.link.close();
    else this.#parts.devices.setRemote(next && { relayUrl: next.saved.url, appUrl: next.saved.appUrl || undefined });
    previous?.link.close();
  }
}

/** Registers RemoteService, and starts to dial the relay if one is set. */
export async function serveRemote(api: Api, parts: Parts): Promise<void> {
  const remote = new Remote(parts);
  await remote.resume();
  api.add(RemoteService, {
    getRemote: () => ({ relay: remote.status }),
    async setRelay(request) {
      await remote.set(request);
      return { relay: remote.status };
    },
    async clearRelay() {
      await remote.clear();
      return {};
    },
  });
}
