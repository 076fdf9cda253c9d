import { mkdir, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { create } from "@bufbuild/protobuf";
import { realFolder } from "@compa/local/files/paths";
import { shortHash } from "@compa/local/text/short-hash";
import { type Attachment, AttachmentSchema, type Item, type Photo } from "@compa/proto/session";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Caller } from "../server/access.ts";
import type { Reach } from "../workspace/reach.ts";

const MAX_PHOTOS = 4;
const MAX_PHOTO_BYTES = 5_000_000;
const MAX_FILES = 50;
const KEPT_MS = 7 * 24 * 3600_000;
const OUR_NAME = /^[0-9a-f]{32}\.\w+$/;

/** By their first bytes in hex, since what a device says of a file proves nothing. */
const FORMATS = { jpeg: /^ffd8ff/, png: /^89504e470d0a1a0a/, gif: /^47494638/, webp: /^52494646.{8}57454250/ };

function photoName({ data }: Photo): string {
  const start = Buffer.from(data.subarray(0, 12)).toString("hex");
  const [format] = Object.entries(FORMATS).find(([, pattern]) => pattern.test(start)) ?? [];
  if (!format || data.length > MAX_PHOTO_BYTES) {
    throw new ConnectError("Attach a JPEG, PNG, GIF or WebP of at most 5 MB.", Code.InvalidArgument);
  }
  return `${shortHash(data, 32)}.${format}`;
}

/** The photos and `@` files of prompts. Photos are kept outside COMPA_HOME, where an agent may read them. */
export class Attachments {
  readonly #folder: string;
  readonly #reach: Reach;

  constructor(workFolder: string, reach: Reach) {
    this.#folder = join(workFolder, ".attachments");
    this.#reach = reach;
  }

  async keep(
    caller: Caller,
    folder: string,
    { photos, files }: { photos: Photo[]; files: string[] },
  ): Promise<Attachment[]> {
    if (photos.length > MAX_PHOTOS || files.length > MAX_FILES) {
      throw new ConnectError(`Attach at most ${MAX_PHOTOS} photos and ${MAX_FILES} files.`, Code.InvalidArgument);
    }
    const named = photos.map((photo) => ({ name: photoName(photo), data: photo.data }));
    const workspace = files.length > 0 ? await this.#reach.workspace(caller, folder) : folder;
    for (const file of files) await this.#reach.file(workspace, file);
    if (named.length > 0) await this.#tidy();
    for (const { name, data } of named) await writeFile(join(this.#folder, name), data, { mode: 0o600 });
    const all = [...named.map(({ name }) => ({ name, photo: true })), ...[...new Set(files)].map((name) => ({ name }))];
    return all.map((attachment) => create(AttachmentSchema, attachment));
  }

  /** A follow-up as ACP's content blocks. The text is first, so that a slash command is seen as one. */
  async blocks({ text, kind }: Item, folder: string, takesPhotos: boolean): Promise<object[]> {
    const blocks: object[] = text.trim() ? [{ type: "text", text }] : [];
    const attachments = kind.case === "followUp" ? kind.value.attachments : [];
    // Gemini CLI drops the pictures of a prompt that also has links.
    const takesLinks = !(takesPhotos && attachments.some(({ photo }) => photo));
    for (const { name, photo } of attachments) {
      // Checked again, since the path may have become a link while the message was queued.
      const path = photo ? join(this.#folder, name) : await this.#reach.file(realFolder(folder), name);
      if (photo && takesPhotos) {
        blocks.push({
          type: "image",
          mimeType: `image/${extname(name).slice(1)}`,
          data: await readFile(path, "base64"),
        });
      } else if (takesLinks) blocks.push({ type: "resource_link", name, uri: pathToFileURL(path).href });
      else blocks.push({ type: "text", text: `\n@${path}` });
    }
    return blocks;
  }

  async #tidy(): Promise<void> {
    await mkdir(this.#folder, { recursive: true, mode: 0o700 });
    for (const name of await readdir(this.#folder)) {
      const path = join(this.#folder, name);
      const stats = OUR_NAME.test(name) && (await stat(path).catch(() => undefined));
      if (stats && Date.now() - stats.mtimeMs > KEPT_MS) await rm(path, { force: true });
    }
  }
}
