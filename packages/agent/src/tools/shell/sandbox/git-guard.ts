// What in a workspace a command may not change, since git, an editor or an agent would later run it outside the sandbox.
import { randomBytes } from "node:crypto";
import {
  closeSync,
  constants,
  mkdirSync,
  openSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  renameSync,
  symlinkSync,
  watch,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { PLATFORM } from "@compa/local/platform";
import { attempt, foldersUp, readText, status } from "@compa/risk/disk";
import { checkoutOf } from "@compa/risk/node";
import { SETTINGS } from "@compa/risk/paths";
import { isWithin } from "@compa/risk/places";
import { configIn, findRepository } from "@compa/risk/repository";
import type { Site } from "../../tool.ts";
import { Survey } from "./survey.ts";

const NESTED_DEPTH = 3;
const MODULES_DEPTH = 6;
/** What `git init`, `git clone` and naming an author write. None of it runs anything. */
const HARMLESS_SETTING =
  /^(core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks)|extensions\.(objectformat|refstorage)|user\.(name|email)|remote\..+\.(url|fetch)|branch\..+\.(remote|merge))$/;

const repositories = new Survey((path) => basename(path) === ".git");
const gitFolders = new Survey((path) => basename(path) === "HEAD");

/** The guard of one command. */
export class GitGuard {
  /** All exist, so that the sandbox needs no placeholder to mount on. */
  readonly readOnly = new Set<string>();
  /** What no mount can hold: a link, with its target, and a file that must stay absent. */
  readonly #pinned = new Map<string, string | undefined>();
  readonly #workspace: string;
  readonly #writable: string[];
  readonly #home: string;
  readonly #hadRepository: boolean;

  constructor({ workspace, env }: Site, writable: string[]) {
    this.#writable = writable;
    this.#workspace = workspace;
    this.#home = env.HOME || homedir();
    this.#hadRepository = Boolean(status(join(workspace, ".git")));
    for (const name of readdirSync(workspace)) {
      if (name !== ".git" && SETTINGS.test(name)) this.#protect(join(workspace, name));
    }
    const roots = new Set(repositories.under(workspace, (_, depth) => depth <= NESTED_DEPTH).keys());
    const personal = [
      join(this.#home, ".gitconfig"),
      join(env.XDG_CONFIG_HOME || join(this.#home, ".config"), "git/config"),
    ];
    for (const root of roots.add(checkoutOf(workspace)?.root ?? workspace)) {
      if (status(join(root, ".git"))) this.#protectRepository(root, personal);
    }
  }

  /** Puts back what is pinned as soon as it changes. Returns the function that ends this, and says what was undone. */
  watch(): () => string[] {
    const undone = new Set<string>();
    const restore = (): void => {
      for (const [path, target] of this.#pinned) {
        if (target ? attempt(() => readlinkSync(path)) === target : !status(path)) continue;
        if (!attempt(() => this.#putBack(path, target))) continue;
        undone.add(`A change to ${path} was undone: commands may not change what git runs.`);
      }
    };
    const folders = new Set([...this.#pinned.keys()].map(dirname));
    const watchers = [...folders].map((folder) => attempt(() => watch(folder, restore).on("error", restore).unref()));
    return () => {
      for (const watcher of watchers) watcher?.close();
      restore();
      return [...undone, ...this.#checkNewRepository()];
    };
  }

  /** What is there is kept under another name, since it may be the person's doing. */
  #putBack(path: string, target: string | undefined): boolean {
    // The command could turn the folder into a link that leads out of the workspace, so it is held while it is used.
    const descriptor = openSync(dirname(path), constants.O_DIRECTORY);
    try {
      const folder = PLATFORM.hasProc ? `/proc/self/fd/${descriptor}` : dirname(path);
      if (!this.#isWritable(folder)) return false;
      const held = join(folder, basename(path));
      if (status(held)) renameSync(held, asideOf(held));
      if (target) symlinkSync(target, held);
      return true;
    } finally {
      closeSync(descriptor);
    }
  }

  /** Nothing could be mounted on a repository that was not there yet. */
  #checkNewRepository(): string[] {
    const path = join(this.#workspace, ".git");
    if (this.#hadRepository || !status(path)) return [];
    const { config = [], hooks = [] } = findRepository(this.#workspace) ?? {};
    const isPlain = status(path)?.isDirectory() && !status(join(path, "commondir"));
    const runsNothing =
      config.every(([key]) => HARMLESS_SETTING.test(key)) && hooks.every((name) => name.endsWith(".sample"));
    if (isPlain && runsNothing) return [];
    const aside = asideOf(path);
    attempt(() => renameSync(path, aside));
    return [
      `The new .git was renamed to ${basename(aside)}: commands may not give git hooks or settings. Use a plain "git init".`,
    ];
  }

  #protectRepository(root: string, personal: string[]): void {
    const entry = join(root, ".git");
    const pointer = /^gitdir: *(.+)/.exec(readText(entry) ?? "")?.[1]?.trim();
    if (pointer) this.#protect(entry);
    else this.#pinIfLink(entry);
    const own = pointer ? resolve(root, pointer) : entry;
    const common = resolve(own, readText(join(own, "commondir"))?.trim() ?? ".");
    const inner = [join(common, "modules"), join(own, "modules"), join(common, "worktrees")].flatMap((top) => [
      ...gitFolders
        .under(top, (folder, depth) => depth <= MODULES_DEPTH && !/^(objects|refs|logs)$/.test(basename(folder)))
        .keys(),
    ]);
    const perWorktree = configIn(join(common, "config")).some(([key]) => key === "extensions.worktreeconfig");
    for (const folder of new Set([common, own, ...inner])) this.#protectGitFolder(folder, perWorktree);
    const files = new Set([...personal, join(common, "config"), join(own, "config.worktree")]);
    // A set's loop also visits what is added meanwhile.
    for (const file of files) {
      for (const [key, value] of configIn(file)) {
        const path = value.replace(/^"(.*)"$/, "$1").replace(/^~\//, `${this.#home}/`);
        if (key === "core.hookspath" && path) this.#protect(resolve(root, path), "folder");
        if (!/^include(if\..*)?\.path$/.test(key) || !path) continue;
        const included = resolve(dirname(file), path);
        this.#protect(included, "absent");
        files.add(included);
      }
    }
  }

  #protectGitFolder(folder: string, perWorktree: boolean): void {
    if (!status(join(folder, "HEAD"))) return;
    const isWorktree = Boolean(status(join(folder, "commondir")));
    // It would send git to another folder for its settings and hooks, and git fails on an empty one.
    this.#protect(join(folder, "commondir"), "absent");
    this.#protect(join(folder, "config.worktree"), perWorktree ? "file" : undefined);
    // It names the folder that "git worktree remove" deletes.
    this.#protect(join(folder, "gitdir"));
    if (isWorktree) return;
    this.#protect(join(folder, "config"), "file");
    this.#protect(join(folder, "hooks"), "folder");
    // A hook is often a link to a script of the project's.
    for (const name of attempt(() => readdirSync(join(folder, "hooks"))) ?? []) {
      const script = attempt(() => realpathSync(join(folder, "hooks", name)));
      if (script && !script.includes("/.git/")) this.#protect(script);
    }
  }

  /** Git and checkpoints see neither an empty folder nor a file in git's own. */
  #protect(path: string, ifMissing?: "folder" | "file" | "absent"): void {
    this.#pinIfLink(path);
    const nearest = [...foldersUp(path)].find((folder) => status(folder)) ?? "/";
    if (!this.#isWritable(nearest)) return;
    if (nearest !== path) {
      if (ifMissing === "folder") attempt(() => mkdirSync(path, { recursive: true }));
      if (ifMissing === "file") attempt(() => writeFileSync(path, "", { flag: "wx" }));
      if (ifMissing === "absent") this.#pinned.set(path, undefined);
    }
    const real = attempt(() => realpathSync(path));
    if (real && real !== this.#workspace) this.readOnly.add(real);
  }

  #pinIfLink(path: string): void {
    if (status(path)?.isSymbolicLink() && this.#isWritable(dirname(path))) this.#pinned.set(path, readlinkSync(path));
  }

  #isWritable(path: string): boolean {
    const real = attempt(() => realpathSync(path)) ?? "";
    return this.#writable.some((folder) => isWithin(real, folder));
  }
}

function asideOf(path: string): string {
  return `${path}.refused-${randomBytes(3).toString("hex")}`;
}
