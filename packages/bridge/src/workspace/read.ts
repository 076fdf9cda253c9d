import { isUtf8 } from "node:buffer";
import { constants, type Stats } from "node:fs";
import { access } from "node:fs/promises";
import type { MessageInitShape } from "@bufbuild/protobuf";
import { isBinary, utf16Of, versionOf } from "@compa/local/files/content";
import { readRange, withFile } from "@compa/local/files/open-file";
import { MAX_PICTURE_BYTES, pictureType } from "@compa/local/files/picture";
import { FileKind, type ReadFileRequest, type ReadFileResponseSchema } from "@compa/proto/workspace";
import { Code, ConnectError } from "@connectrpc/connect";

/** Also the most that can be edited. */
export const PAGE_BYTES = 512 * 1024;

type Page = MessageInitShape<typeof ReadFileResponseSchema>;

/** Why a file cannot be edited, or "". `head` is its first page. */
export async function whyNoEdit(path: string, head: Buffer, { size, mode }: Stats): Promise<string> {
  if (size > PAGE_BYTES) return "This file is larger than 512 KB. Edit it at the desk.";
  if (!isUtf8(head) || head.includes(0))
    return "This file is not UTF-8 text, so saving would damage it. Edit it at the desk.";
  const allowed = await access(path, constants.W_OK).then(
    () => true,
    () => false,
  );
  return allowed && mode & 0o222 ? "" : "This file is read-only. Change that at the desk.";
}

/** A page that is not the last ends between characters. */
function wholeCharacters(bytes: Buffer, utf16: string | undefined): Buffer {
  let end = bytes.length;
  if (utf16) {
    const last = utf16 === "utf-16le" ? bytes.readUInt16LE(end - 2) : bytes.readUInt16BE(end - 2);
    return bytes.subarray(0, last >> 10 === 0xd800 >> 10 ? -2 : end);
  }
  while (end > bytes.length - 3 && bytes.readUInt8(end - 1) >> 6 === 0b10) end--;
  return bytes.subarray(0, bytes.readUInt8(end - 1) >= 0xc0 ? end - 1 : bytes.length);
}

export function readPage(path: string, { offset, version: expected }: ReadFileRequest): Promise<Page> {
  if (!Number.isSafeInteger(offset) || offset < 0) {
    throw new ConnectError("Give the offset that the last page named.", Code.InvalidArgument);
  }
  return withFile(path, async (file, stats): Promise<Page> => {
    const { size } = stats;
    const head = await readRange(file, 0, Math.min(size, PAGE_BYTES));
    // Of the first page alone, so that a log can be read while it grows.
    const version = versionOf(head);
    if (offset > 0 && (version !== expected || offset > size)) {
      throw new ConnectError("The file has changed. Open it again.", Code.Aborted);
    }
    const facts = { size, version, cannotEdit: "This file is not text." };
    const mediaType = pictureType(head);
    if (mediaType && size <= MAX_PICTURE_BYTES) {
      return { ...facts, kind: FileKind.PICTURE, mediaType, picture: await readRange(file, 0, size) };
    }
    const utf16 = utf16Of(head);
    if (mediaType || isBinary(head)) {
      return { ...facts, kind: FileKind.BINARY, mediaType };
    }
    const read = offset === 0 ? head : await readRange(file, offset, Math.min(size - offset, PAGE_BYTES));
    const isLast = offset + read.length >= size || read.length < PAGE_BYTES;
    const bytes = isLast ? read : wholeCharacters(read, utf16);
    return {
      ...facts,
      kind: FileKind.TEXT,
      text: new TextDecoder(utf16, { ignoreBOM: offset > 0 }).decode(bytes),
      nextOffset: isLast ? 0 : offset + bytes.length,
      cannotEdit: await whyNoEdit(path, head, stats),
    };
  });
}
