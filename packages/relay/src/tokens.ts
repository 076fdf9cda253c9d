import { createHash, randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { create, fromJsonString, toJsonString } from "@bufbuild/protobuf";
import { type RelayToken, RelayTokenSchema, type RelayTokens, RelayTokensSchema } from "@compa/proto/relay";
import type { Grant, Verifier } from "./verifier.ts";

const FILE_NAME = /^[\da-f]{64}\.(?:json|revoked)$/;
const RECHECK_MS = 1000;

export function hashOf(token: string): string {
  return createHash("sha256").update(token).digest("hex");
}

/**
 * The relay's own tokens: a file for each, named by its hash, and another once it is revoked. Files are only ever
 * added, so commands, relays on a shared volume and relays that copy from each other need no lock.
 */
export class Tokens implements Verifier {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  async verify(token: string): Promise<Grant | undefined> {
    const hash = hashOf(token);
    const good = this.#has(`${hash}.json`) && !this.#has(`${hash}.revoked`);
    return good ? { account: hash, recheckAfterMs: RECHECK_MS } : undefined;
  }

  issue(label: string): string {
    const token = `compa_${randomBytes(32).toString("hex")}`;
    this.merge(create(RelayTokensSchema, { issued: [{ hash: hashOf(token), label, createdAt: Date.now() }] }));
    return token;
  }

  revoke(hash: string): void {
    this.#add(`${hash}.revoked`, "");
  }

  /** Those in force, oldest first. */
  list(): RelayToken[] {
    const { issued, revoked } = this.read(this.files());
    const gone = new Set(revoked);
    return issued.filter(({ hash }) => !gone.has(hash)).sort((a, b) => a.createdAt - b.createdAt);
  }

  files(): string[] {
    return existsSync(this.#folder) ? readdirSync(this.#folder).filter((name) => FILE_NAME.test(name)) : [];
  }

  read(files: string[]): RelayTokens {
    const hashes = (suffix: string): string[] =>
      files.filter((name) => name.endsWith(suffix)).map((name) => name.slice(0, -suffix.length));
    const issued = hashes(".json").map((hash) => ({ ...this.#describe(hash), hash }));
    return create(RelayTokensSchema, { issued, revoked: hashes(".revoked") });
  }

  merge({ issued, revoked }: RelayTokens): void {
    for (const hash of revoked) this.revoke(hash);
    for (const token of issued) this.#add(`${token.hash}.json`, `${toJsonString(RelayTokenSchema, token)}\n`);
  }

  /** A token works by its file's name, so one whose file is damaged must still be there to revoke. */
  #describe(hash: string): RelayToken {
    try {
      return fromJsonString(RelayTokenSchema, readFileSync(join(this.#folder, `${hash}.json`), "utf8"));
    } catch {
      return create(RelayTokenSchema);
    }
  }

  #has(name: string): boolean {
    return existsSync(join(this.#folder, name));
  }

  #add(name: string, text: string): void {
    if (!FILE_NAME.test(name) || this.#has(name)) return;
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    const draft = join(this.#folder, `.${randomBytes(8).toString("hex")}`);
    writeFileSync(draft, text, { mode: 0o600, flush: true });
    renameSync(draft, join(this.#folder, name));
  }
}
