// A project's AGENTS.md files. They guide the model, and have no say in what the gate allows.
import { realpath } from "node:fs/promises";
import { join } from "node:path";
import { utf16Of } from "@compa/local/files/content";
import { readRange, withFile } from "@compa/local/files/open-file";
import { type Facts, rate } from "@compa/risk";
import { foldersUp, native } from "@compa/risk/disk";
import { workspaceOf } from "@compa/risk/node";
import { isWithin, posixPath } from "@compa/risk/places";

const NAME = "AGENTS.md";
const MAX_BYTES = 32 * 1024;

export class Instructions {
  /** The repository that holds the workspace. */
  readonly #root: string;
  readonly #workspace: string;
  readonly #facts: Facts;
  /** Folders below the workspace whose file the model has in its context. */
  readonly #given = new Set<string>();

  constructor(workspace: string, facts: Facts) {
    this.#root = workspaceOf(workspace, facts);
    this.#workspace = posixPath(workspace);
    this.#facts = facts;
  }

  /** Those from the repository's root down to the workspace. */
  async standing(): Promise<string> {
    return this.#readAll([...foldersUp(this.#workspace)].filter((folder) => isWithin(folder, this.#root)).reverse());
  }

  /** Those deeper down that cover these paths, and that the model has not had yet. */
  async newlyMet(paths: string[]): Promise<string> {
    const above = new Set(paths.flatMap((path) => [...foldersUp(posixPath(path))].reverse()));
    const folders = [...above]
      .filter((folder) => folder !== this.#workspace && isWithin(folder, this.#workspace) && !this.#given.has(folder))
      .filter(this.#facts.isFolder);
    for (const folder of folders) this.#given.add(folder);
    return this.#readAll(folders);
  }

  forget(): void {
    this.#given.clear();
  }

  async #readAll(folders: string[]): Promise<string> {
    const texts = await Promise.all(folders.map((folder) => this.#read(native(folder)).catch(() => "")));
    return texts.join("");
  }

  /** Nobody is asked, so a link may lead only to what the model could read unasked in this repository. */
  async #read(folder: string): Promise<string> {
    const path = await realpath(join(folder, NAME));
    if (!isWithin(posixPath(path), this.#root)) return "";
    if (rate({ kind: "read", path }, this.#root, this.#facts).level !== "low") return "";
    const bytes = await withFile(path, (file) => readRange(file, 0, MAX_BYTES + 1));
    const decoded = new TextDecoder(utf16Of(bytes)).decode(bytes.subarray(0, MAX_BYTES), { stream: true });
    const text = decoded.replace(/\r\n?/g, "\n").replaceAll("\0", "").trim();
    const rest = bytes.length > MAX_BYTES ? `\n[It goes on. Read the rest of ${path} if you need it.]` : "";
    const lead = `The project's ${NAME} for ${folder}. Follow it there, unless the person or a deeper one says otherwise:`;
    return text && `\n\n${lead}\n\n${text}${rest}`;
  }
}
