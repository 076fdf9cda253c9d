export const MAX_PICTURE_BYTES = 8 * 1024 * 1024;

/** How each begins, one character to a byte. SVG is not among them: it can hold scripts, so it is shown as text. */
const SIGNATURES: readonly [type: string, start: RegExp][] = [
  ["image/png", /^\x89PNG\r\n/],
  ["image/jpeg", /^\xff\xd8\xff/],
  ["image/gif", /^GIF8[79]a/],
  ["image/webp", /^RIFF.{4}WEBP/s],
  ["image/avif", /^\0.{3}ftypavif/s],
  ["image/bmp", /^BM.{4}\0{4}/s],
];

/** The media type of a picture that browsers draw, told from its first bytes and never from its name. */
export function pictureType(bytes: Uint8Array): string | undefined {
  const first = String.fromCharCode(...bytes.subarray(0, 12));
  return SIGNATURES.find(([, start]) => start.test(first))?.[0];
}
