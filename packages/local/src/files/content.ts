import { createHash } from "node:crypto";

/** As far as git looks for the NUL that makes a file binary. */
const SNIFFED_BYTES = 8000;

export function versionOf(bytes: Buffer): string {
  return createHash("sha256").update(bytes).digest("base64url");
}

export function utf16Of(head: Buffer): "utf-16le" | "utf-16be" | undefined {
  const mark = head.toString("hex", 0, 2);
  return mark === "fffe" ? "utf-16le" : mark === "feff" ? "utf-16be" : undefined;
}

export function isBinary(head: Buffer): boolean {
  return !utf16Of(head) && head.subarray(0, SNIFFED_BYTES).includes(0);
}
