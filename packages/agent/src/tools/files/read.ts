import type { FileHandle } from "node:fs/promises";
import { isBinary, utf16Of, versionOf } from "@compa/local/files/content";
import { readRange, withFile } from "@compa/local/files/open-file";
import { pictureType } from "@compa/local/files/picture";
import * as z from "zod";
import { type Picture, type Site, type Told, type Tool, ToolError } from "../tool.ts";
import { MAX_EDITED_BYTES, type Seen } from "./change.ts";
import { Page } from "./lines.ts";
import { Place, pathInput } from "./place.ts";

const MAX_LINES = 2000;
const MAX_SCANNED_BYTES = 256 * 1024 * 1024;

const input = z.object({
  path: pathInput,
  offset: z.int().min(0).optional().describe("The first line, from 1"),
  limit: z.int().min(1).optional().describe(`How many lines, at most ${MAX_LINES}`),
});

type Read = { kind: "text"; page: Page } | { kind: "picture"; picture: Picture } | { kind: "binary"; bytes: number };

async function fill(page: Page, file: FileHandle, head: Buffer, signal: AbortSignal): Promise<void> {
  const decoder = new TextDecoder(utf16Of(head));
  for (let piece = head, read = head.length; ; read += piece.length) {
    page.add(decoder.decode(piece, { stream: true }));
    if (page.isFull) return;
    if (piece.length < MAX_EDITED_BYTES) break;
    if (read > MAX_SCANNED_BYTES) {
      throw new ToolError("Only the first 256 MB of a file can be read. Use the shell, with tail or sed.");
    }
    signal.throwIfAborted();
    piece = await readRange(file, read, MAX_EDITED_BYTES);
  }
  page.add(decoder.decode());
  page.end();
}

function tell(read: Read): Told {
  if (read.kind === "picture") return { text: "The file is a picture.", picture: read.picture };
  if (read.kind === "binary") return { text: `The file is binary, of ${read.bytes} bytes, and is not shown.` };
  const { lines, first, notes } = read.page;
  const numbered = lines.map((line, index) => `${first + index}\t${line}`);
  const isGarbled = lines.some((line) => line.includes("\ufffd"));
  const warning = isGarbled ? ["[Each \ufffd may stand for bytes that are not UTF-8.]"] : [];
  return { text: [...numbered, ...warning, ...notes].join("\n") || "The file is empty." };
}

export function readFile(site: Site, seen: Seen): Tool<z.infer<typeof input>, Read> {
  return {
    name: "read_file",
    description:
      "Reads a page of a text file, or a PNG or JPEG picture. Each line comes after its number and a tab, which are not part of the file.",
    input,
    readOnly: true,
    async prepare({ path, offset, limit = MAX_LINES }) {
      const place = new Place(site, path);
      const { written } = place;
      return {
        showing: {
          title: `Read ${place.name}`,
          kind: "read",
          rawInput: { path: written },
          locations: [{ path: written }],
        },
        reads: [{ kind: "read", path: written }],
        async run({ signal }) {
          if (place.existing().isDirectory()) throw new ToolError(`${place.name} is a folder. Use list_files.`);
          return withFile(place.path, async (file, { size }): Promise<Read> => {
            const head = await readRange(file, 0, Math.min(size, MAX_EDITED_BYTES));
            const isWhole = size <= MAX_EDITED_BYTES;
            if (isWhole) seen.set(place.path, versionOf(head));
            const mimeType = pictureType(head);
            if (isWhole && (mimeType === "image/png" || mimeType === "image/jpeg")) {
              return { kind: "picture", picture: { mimeType, base64: head.toString("base64") } };
            }
            if (isBinary(head)) return { kind: "binary", bytes: size };
            const page = new Page(offset || 1, Math.min(limit, MAX_LINES));
            await fill(page, file, head, signal);
            return { kind: "text", page };
          });
        },
      };
    },
    tell,
  };
}
