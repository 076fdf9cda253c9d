// A prompt's blocks, as a message for the model.
import { fileURLToPath } from "node:url";
import type { ContentBlock } from "@agentclientprotocol/sdk";
import { attempt } from "@compa/risk/disk";
import type { ImagePart, TextPart } from "ai";

const PHOTO_TYPES = /^image\/(?:jpeg|png|gif|webp)$/;
const MAX_TITLE_LENGTH = 80;
/** Generous, so that only what could never fit is refused. */
const CHARACTERS_PER_TOKEN = 4;

/** An editor names a selection in the fragment, as in `#L10:20`. */
function placeOf(uri: string): string {
  return attempt(() => fileURLToPath(uri) + new URL(uri).hash) ?? uri;
}

function photo(image: string, mediaType: string): ImagePart {
  if (!PHOTO_TYPES.test(mediaType)) throw new Error("Codra takes text, and JPEG, PNG, GIF or WebP pictures.");
  return { type: "image", image, mediaType };
}

function partOf(block: ContentBlock): TextPart | ImagePart {
  switch (block.type) {
    case "text":
      return { type: "text", text: block.text };
    case "image":
    case "audio":
      return photo(block.data, block.mimeType);
    case "resource_link":
      // It is not read here: the model reads it through the gate, like any other file.
      return { type: "text", text: `[The person points to ${placeOf(block.uri)}]` };
    case "resource": {
      const { resource } = block;
      if ("blob" in resource) return photo(resource.blob, resource.mimeType ?? "");
      return { type: "text", text: `<attached from="${placeOf(resource.uri)}">\n${resource.text}\n</attached>` };
    }
  }
}

export function promptParts(blocks: ContentBlock[], contextSize: number): (TextPart | ImagePart)[] {
  const parts = blocks.map(partOf).filter((part) => part.type !== "text" || part.text.trim());
  if (parts.length === 0) throw new Error("The prompt is empty. Say what Codra should do.");
  const length = parts.reduce((sum, part) => sum + (part.type === "text" ? part.text.length : 0), 0);
  if (length > contextSize * CHARACTERS_PER_TOKEN) {
    throw new Error("The prompt is longer than the model can read. Put the text in a file, and name the file.");
  }
  return parts;
}

export function titleOf(blocks: ContentBlock[]): string {
  const text = blocks.map((block) => (block.type === "text" ? block.text : "")).join(" ");
  const start = text.trim().slice(0, MAX_TITLE_LENGTH * 2);
  return [...start.replace(/\s+/g, " ")].slice(0, MAX_TITLE_LENGTH).join("") || "Untitled";
}
