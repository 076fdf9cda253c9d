import { hash } from "node:crypto";

/** The first `length` hex digits of a SHA-256. Stored ids and file names are made of these, so it must not change. */
export function shortHash(data: string | Uint8Array, length: number): string {
  return hash("sha256", data).slice(0, length);
}
