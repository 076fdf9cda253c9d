// What `compa relay` and its subcommands do. This is the entry of the relay's own bundle.
import { cpSync, existsSync, readdirSync } from "node:fs";
import type { Home } from "@compa/local/home";
import type { Limits } from "./limits.ts";
import { hashOf, Tokens } from "./tokens.ts";

const ID_LENGTH = 8;
const MAX_LABEL_LENGTH = 100;

export interface ServeOptions extends Partial<Limits> {
  port: number;
  listen?: string;
  nats?: string;
  verifier?: string;
  tlsCert?: string;
  tlsKey?: string;
  proxies?: number;
}

export interface ListedToken {
  id: string;
  label: string;
  createdAt: string;
}

/** Resolves once the relay listens. It runs until SIGTERM or SIGINT. */
export async function serve(home: Home, webRoot: string, options: ServeOptions): Promise<void> {
  const { port, listen, nats, proxies, verifier: verifierUrl, tlsCert: cert, tlsKey: key, ...limits } = options;
  if (!cert !== !key) throw new Error("Give both --tls-cert and --tls-key, or neither.");
  const verifier = verifierUrl
    ? (await import("./http-verifier.ts")).httpVerifier(verifierUrl, process.env.COMPA_RELAY_VERIFIER_AUTH)
    : undefined;
  // A reader that took the port and left must not end the relay.
  process.stderr.on("error", () => {});
  const relay = await (await import("./relay.ts")).startRelay({
    port,
    listen,
    nats,
    proxies,
    verifier,
    webRoot,
    tokens: home.relayTokens,
    tls: cert && key ? { cert, key } : undefined,
    limits,
    log: console.error,
  });
  for (const signal of ["SIGTERM", "SIGINT"]) process.once(signal, () => relay.drain().then(() => process.exit(0)));
  console.log(String(relay.port));
  const next = verifier ? "" : ' Each bridge needs a token from "compa relay token".';
  console.error(`The relay serves ${cert ? "HTTPS" : "plain HTTP"} on port ${relay.port}.${next}`);
}

export function issueToken(home: Home, label: string): { id: string; token: string } {
  if (label.length > MAX_LABEL_LENGTH) throw new Error(`Give a label of at most ${MAX_LABEL_LENGTH} characters.`);
  const token = new Tokens(home.relayTokens).issue(label);
  return { id: hashOf(token).slice(0, ID_LENGTH), token };
}

export function listTokens(home: Home): ListedToken[] {
  return new Tokens(home.relayTokens).list().map(({ hash, label, createdAt }) => ({
    id: hash.slice(0, ID_LENGTH),
    label,
    createdAt: new Date(createdAt).toISOString(),
  }));
}

/** Takes a token's id, or the token itself. Returns the id. */
export function revokeToken(home: Home, given: string): string {
  const tokens = new Tokens(home.relayTokens);
  const matches = tokens.list().filter(({ hash }) => hash.slice(0, ID_LENGTH) === given || hash === hashOf(given));
  const [match] = matches;
  if (!match) throw new Error('No token in force has that id. See "compa relay token list".');
  if (matches.length > 1) throw new Error("Two tokens have that id. Give the token itself.");
  tokens.revoke(match.hash);
  return match.hash.slice(0, ID_LENGTH);
}

/** Without the compressed twins, which only our own server looks for. */
export function copyApp(webRoot: string, folder: string): void {
  if (existsSync(folder) && readdirSync(folder).some((name) => !name.startsWith("."))) {
    throw new Error(`${folder} is not empty. Name a new or empty folder.`);
  }
  cpSync(webRoot, folder, { recursive: true, filter: (path) => !/\.(?:gz|br)$/.test(path) });
}
