import { cutText } from "@compa/local/text/cut-text";
import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/sdk/types.js";
import type { Picture, Told } from "../tool.ts";

const MAX_TEXT = 30_000;
const MAX_PICTURE_BYTES = 3 * 1024 * 1024;
const SIGNATURES = [
  ["/9j/", "image/jpeg"],
  ["iVBORw0KGg", "image/png"],
] as const;

/** By its first bytes, since a provider refuses a picture that is not of the type that it claims. */
function pictureIn(block: ContentBlock): Picture | undefined {
  if (block.type !== "image" || Buffer.byteLength(block.data, "base64") > MAX_PICTURE_BYTES) return undefined;
  const mimeType = SIGNATURES.find(([start]) => block.data.startsWith(start))?.[1];
  return mimeType && { mimeType, base64: Buffer.from(block.data, "base64").toString("base64") };
}

function textOf(block: ContentBlock): string {
  switch (block.type) {
    case "text":
      return block.text;
    case "resource_link":
      return `${block.name}: ${block.uri}`;
    case "resource":
      return `${block.resource.uri}\n${"text" in block.resource ? block.resource.text : "[Binary content was left out]"}`;
    case "image":
      return "[A picture was left out: only the first PNG or JPEG of up to 3 MiB is kept]";
    case "audio":
      return "[Audio was left out]";
  }
}

export function toldOf({ content, structuredContent, isError }: CallToolResult): Told {
  const shown = content.find(pictureIn);
  const texts = content.map((block) => (block === shown ? "[A picture]" : textOf(block)));
  if (structuredContent && !content.some(({ type }) => type === "text")) texts.push(JSON.stringify(structuredContent));
  // A cut may halve a character, which providers refuse.
  const text = Buffer.from(cutText(texts.join("\n"), MAX_TEXT)).toString();
  return { text: text || "[The tool returned nothing]", failed: isError, picture: shown && pictureIn(shown) };
}
