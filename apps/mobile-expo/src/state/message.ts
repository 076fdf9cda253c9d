import { base64Decode } from "@bufbuild/protobuf/wire";

export const MOST_PHOTOS = 4;

/** A prompt or a follow-up, as it is written and stored. */
export interface Message {
  text: string;
  /** JPEGs in base64. */
  photos: readonly string[];
  /** Those chosen after an "@". The text may no longer name them. */
  files: readonly string[];
}

export const emptyMessage: Message = { text: "", photos: [], files: [] };

/** The texts in a stored list. */
export function textsOf(stored: unknown): string[] {
  return Object.values(stored ?? {}).filter((value) => typeof value === "string");
}

/** What goes to the bridge beside the text. */
export function attachmentsOf({ text, photos, files }: Message): { photos: { data: Uint8Array }[]; files: string[] } {
  return {
    photos: photos.map((photo) => ({ data: base64Decode(photo) })),
    files: [...new Set(files)].filter((path) => text.includes(`@${path}`)),
  };
}

/** Both as one, so that neither is lost. */
export function joined(first: Message, second: Message): Message {
  return {
    text: [first.text, second.text].filter(Boolean).join("\n"),
    photos: [...first.photos, ...second.photos],
    files: [...first.files, ...second.files],
  };
}
