import { createHash } from "node:crypto";

export const BOM = "\ufeff";
/** As far as git looks for the NUL that makes a file binary. */
const SNIFFED_BYTES = 8000;

export function versionOf(bytes: Buffer): string {
  return createHash("sha256").update(bytes).digest("base64url");
}

export function utf16Of(head: Buffer): "utf-16le" | "utf-16be" | undefined {
  const mark = head.toString("hex", 0, 2);
  return mark === "fffe" ? "utf-16le" : mark === "feff" ? "utf-16be" : undefined;
}

/** For a file that we write back. Windows PowerShell saves UTF-16, and Node can encode only the little-endian kind. */
export function encodingOf(bytes: Buffer): BufferEncoding {
  return utf16Of(bytes) === "utf-16le" ? "utf16le" : "utf8";
}

export function isBinary(head: Buffer): boolean {
  return !utf16Of(head) && head.subarray(0, SNIFFED_BYTES).includes(0);
}
