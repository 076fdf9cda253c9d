import { MAX_MESSAGE_BYTES } from "../limits.ts";
import { cutText } from "../text/cut-text.ts";

/** Leaves room for the rest of the message. */
const FITTING_BYTES = MAX_MESSAGE_BYTES - 64 * 1024;
const STRING_LENGTHS = [4 * 1024 * 1024, 256 * 1024, 4096];

function fits(text: string): boolean {
  // The payload travels as a JSON string, where a character takes at most six bytes.
  return text.length * 6 <= FITTING_BYTES || Buffer.byteLength(JSON.stringify(text)) <= FITTING_BYTES;
}

/** Cuts the long strings of JSON that is too large for one message, so that a huge tool output still has a result. */
export function fitPayload(json: string): { text: string; cut: boolean } {
  if (fits(json)) return { text: json, cut: false };
  const value: unknown = JSON.parse(json);
  for (const length of STRING_LENGTHS) {
    const text = JSON.stringify(value, (_name, inner: unknown) =>
      typeof inner === "string" ? cutText(inner, length) : inner,
    );
    if (fits(text)) return { text, cut: true };
  }
  return { text: "null", cut: true };
}
