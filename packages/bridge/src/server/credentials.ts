import { randomBytes, timingSafeEqual } from "node:crypto";
import { existsSync, writeFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { type Home, readToken } from "@compa/local/home";

const MIN_TOKEN_LENGTH = 32;

/** The header that carries the token in a file. A missing or cut-off token is made anew. */
function bearerFrom(file: string): Buffer {
  if (!existsSync(file) || readToken(file).length < MIN_TOKEN_LENGTH) {
    writeFileSync(file, `${randomBytes(32).toString("base64url")}\n`, { mode: 0o600 });
  }
  return Buffer.from(`Bearer ${readToken(file)}`);
}

/** The two tokens in `COMPA_HOME`: the owner's, and the one that can only ask. */
export class Credentials {
  readonly #owner: Buffer;
  readonly #asker: Buffer;

  constructor(home: Home) {
    this.#owner = bearerFrom(home.ownerToken);
    this.#asker = bearerFrom(home.askToken);
  }

  holder(request: IncomingMessage): "owner" | "asker" | undefined {
    const given = Buffer.from((request.headers.authorization ?? "").replace(/^bearer /i, "Bearer "));
    const matches = (bearer: Buffer): boolean => given.length === bearer.length && timingSafeEqual(given, bearer);
    if (matches(this.#owner)) return "owner";
    return matches(this.#asker) ? "asker" : undefined;
  }
}
