// What a sandboxed command may not read. What counts as a secret is said by the tables of @compa/risk.
import { realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, relative } from "node:path";
import { attempt, readText } from "@compa/risk/disk";
import { SECRET_WORD } from "@compa/risk/paths";
import { isSecret, isWithin } from "@compa/risk/places";
import type { Site } from "../../tool.ts";
import { Survey } from "./survey.ts";

const ADDRESS_WITH_PASSWORD = /:\/\/[^/@\s:]*:[^/@\s]+@/;
/** Named in the environment, they may be anywhere. */
const SETTINGS_FOLDERS = [
  "XDG_CONFIG_HOME",
  "XDG_DATA_HOME",
  "CODEX_HOME",
  "CLAUDE_CONFIG_DIR",
  "DOCKER_CONFIG",
  "CARGO_HOME",
];
const SECRET_PLACES = ["KUBECONFIG", "GNUPGHOME", "GH_CONFIG_DIR", "CLOUDSDK_CONFIG", "NETRC", "XAUTHORITY"];
/** Where people export the variables that a command does not get, the model's key among them. */
const SHELL_SETTINGS = [
  ...[".profile", ".bashrc", ".bash_profile", ".zshrc", ".zshenv", ".zprofile"],
  ...[".config/fish/config.fish", ".config/fish/fish_variables"],
];
const SETTINGS_DEPTH = 3;
const PROJECTS_DEPTH = 2;
/** Each hidden path is a mount. A folder with more is hidden whole. */
const MAX_IN_FOLDER = 20;
/** Caches and toolchains hold test keys by the hundred, and macOS asks the person before these of theirs are listed. */
const NOT_ENTERED =
  /^(\.(npm|nvm|rustup|pyenv|Trash|cargo\/registry|m2\/repository|cache\/[^/]+\/[^/]+)|go\/pkg|Desktop|Documents|Downloads|Pictures|Movies|Music|Library\/(?!Application Support).+)$/;

const survey = new Survey(isSecret);

function isSecretVariable([name, value = ""]: [string, string | undefined]): boolean {
  return SECRET_WORD.test(name) || ADDRESS_WITH_PASSWORD.test(value);
}

export function withoutSecrets(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter((variable) => !isSecretVariable(variable)));
}

/** What a command finds in the place of a secret file: nothing, but for the registries that npm should use. */
export function standInFor(path: string): string {
  const registries = path.endsWith("/.npmrc") && readText(path)?.match(/^(@[\w.-]+:)?registry *= *[^@\s]+$/gm);
  return registries ? registries.join("\n") : "";
}

/** Real paths, all of which exist. The workspace's own files are not among them: its programs need its `.env`. */
export function secretPaths({ env, workspace, compaHome, store }: Site): string[] {
  const real = (path: string): string | undefined => attempt(() => realpathSync(path));
  const home = real(env.HOME || homedir()) ?? homedir();
  const isProject = (path: string): boolean => isWithin(path, workspace) && !isWithin(home, workspace);
  const entersFromHome = (folder: string, depth: number): boolean => {
    const name = relative(home, folder);
    const limit = /^(\.|Library)/.test(name) ? SETTINGS_DEPTH : PROJECTS_DEPTH;
    return depth <= limit && !NOT_ENTERED.test(name) && !isProject(folder);
  };
  const named = (names: string[]): string[] => names.flatMap((name) => env[name]?.split(":") ?? []).filter(isAbsolute);
  const surveys = [
    survey.under(home, entersFromHome),
    ...["/etc", "/run"].map((top) => survey.under(top, (folder) => /^\/etc\/ss[hl]$/.test(folder))),
    ...named(SETTINGS_FOLDERS).map((top) => survey.under(top, (_, depth) => depth < SETTINGS_DEPTH)),
  ];
  const found = surveys.flatMap((matches) =>
    [...matches].flatMap(([folder, paths]) =>
      paths.length > MAX_IN_FOLDER && !isWithin(home, folder) && folder !== "/etc" ? folder : paths,
    ),
  );
  const keyFiles = named(Object.keys(env).filter((name) => SECRET_WORD.test(name))).filter((path) =>
    attempt(() => statSync(path).isFile()),
  );
  const exporting = SHELL_SETTINGS.map((name) => join(home, name)).filter((path) => !isWithin(path, workspace));
  const secrets = [...found, ...keyFiles, ...exporting, ...named(SECRET_PLACES)].flatMap((path) => real(path) ?? []);
  const ours = [compaHome, store, join(home, ".compa")].flatMap((path) => real(path) ?? []);
  // A file such as ~/.bash_history may be a link to /dev/null.
  const hidden = secrets.filter((path) => !isProject(path) && !isWithin(path, "/dev") && !isWithin(home, path));
  return [...new Set([...ours, ...hidden])];
}
