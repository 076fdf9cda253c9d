import { lstatSync, type Stats } from "node:fs";
import { homedir } from "node:os";
import { join, relative, resolve } from "node:path";
import { realFolder } from "@compa/local/files/paths";
import { PLATFORM } from "@compa/local/platform";
import { factsFor, native } from "@compa/risk/node";
import { isSecret, isWithin, Places, posixPath } from "@compa/risk/places";
import * as z from "zod";
import { type Intent, type Showing, type Site, ToolError } from "../tool.ts";

/** The most that one call gives the model. */
export const PAGE_CHARACTERS = 40_000;

export function argument(longest: number): z.ZodString {
  return z
    .string()
    .min(1)
    .max(longest)
    .refine((text) => !text.includes("\0"), "Remove the NUL character.");
}

export const pathInput = argument(4000).describe("From the workspace");
/** Models often send "" for a path that they mean to leave out. */
export const optionalPath = z.literal("").or(pathInput).optional().describe("From the workspace. Default: all of it");

const FACTS = new WeakMap<Site, ReturnType<typeof factsFor>>();

function placesOf(site: Site): Places {
  const facts = FACTS.get(site) ?? factsFor(site.compaHome);
  FACTS.set(site, facts);
  return new Places(site.workspace, facts);
}

/** Where a path from the model leads, at one moment. */
export class Place {
  /** Through every link, dangling ones too. */
  readonly path: string;
  /** Absolute, but with its links as they were written. */
  readonly written: string;
  readonly isInside: boolean;
  /** From the workspace if it is inside, with "/" between its parts. */
  readonly name: string;
  readonly #site: Site;
  readonly #places: Places;

  constructor(site: Site, given = "") {
    this.#site = site;
    this.#places = placesOf(site);
    this.written = resolve(site.workspace, /^~(\/|$)/.test(given) ? join(homedir(), given.slice(1)) : given);
    const real = this.#places.resolve(this.written, "/");
    if (real === undefined) throw new ToolError(`Where ${given} leads cannot be told. Give the file's real path.`);
    // The system's own spelling, where it folds case or has short names.
    this.path = realFolder(resolve(native(real)));
    if (this.#places.isCompaHome(posixPath(this.path))) {
      throw new ToolError(`${given} is one of Code Compa's own files, which no tool may touch. Work without it.`);
    }
    this.isInside = isWithin(posixPath(this.path), posixPath(site.workspace));
    this.name = this.#nameOf(this.path);
  }

  #nameOf(path: string): string {
    const name = this.isInside ? relative(this.#site.workspace, path) || "." : path;
    return PLATFORM.posix ? name : name.replaceAll("\\", "/");
  }

  /** For a call's title, where "." would read as a full stop. */
  get label(): string {
    return this.name === "." ? "the workspace" : this.name;
  }

  /** The name of something below this folder. */
  nameBelow(below: string): string {
    return this.name === "." ? below : `${this.name.replace(/\/$/, "")}/${below}`;
  }

  /** Undefined if nothing is there. */
  stats(): Stats | undefined {
    return lstatSync(this.path, { throwIfNoEntry: false });
  }

  /** At the run: it is there, and it is what the gate saw. */
  existing(): Stats {
    this.checkUnmoved();
    const stats = this.stats();
    if (!stats) throw new ToolError(`${this.name} does not exist. Use list_files to see what does.`);
    return stats;
  }

  checkUnmoved(): void {
    if (new Place(this.#site, this.written).path === this.path) return;
    throw new ToolError(`A link has changed, and ${this.name} is no longer the same place. Look at it again.`);
  }

  /** For a name from `nameBelow`, as are the next. */
  isOurs(name: string): boolean {
    return this.#places.isCompaHome(posixPath(resolve(this.#site.workspace, name)));
  }

  /** Whether a file's contents must be left out. A call that names a secret has been asked about. */
  hides(name: string): boolean {
    if (this.isOurs(name)) return true;
    return name !== this.name && !isSecret(this.name) && isSecret(this.isInside ? `/${name}` : name);
  }

  /** For a tool that leaves out what `hides` says. Rated as a whole, a folder would ask for any secret in it. */
  reading(title: string): Pick<Intent<unknown>, "showing" | "reads"> {
    const isOwn = this.#places.zone(posixPath(this.path)) === "workspace" && !isSecret(this.name);
    const isPlain = isOwn && this.written === this.path;
    const locations = [{ path: this.written }];
    // A question about it then comes as a read's card, which the person's rules for paths apply to.
    const asked: Showing = { title, kind: "read", rawInput: { path: this.written, description: title }, locations };
    const showing: Showing = isPlain ? { title, kind: "search", locations } : asked;
    return { showing, reads: isOwn && this.stats()?.isDirectory() ? [] : [{ kind: "read", path: this.written }] };
  }
}
