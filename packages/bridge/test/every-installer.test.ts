import {
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { findHome } from "@compa/local/home";
import fc from "fast-check";
import { parse } from "jsonc-parser";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { mutatedJson, mutatedText } from "../../../fuzz/mutate.ts";
import { runs } from "../../../fuzz/runs.ts";
import { INSTALLERS } from "../src/agents/install/installers.ts";
import { refreshLauncher } from "../src/agents/install/launcher.ts";
import { scratchFolder } from "./harness.ts";

const SECRET = "sk-not-for-receipts";
const TOML = '# mine\nmodel = "o3"\nnotes = """\n[features]\n"""\n\n[features]\nother = true # on\n';

const receipts = (home) => readdirSync(home.dir).flatMap((name) => (name === "bin" ? [] : join(home.dir, name)));

/** An account with an empty home folder, and one ACP agent on its PATH. */
async function account() {
  const folder = scratchFolder();
  const user = join(folder, "user");
  mkdirSync(user);
  writeFileSync(join(folder, "gemini"), "", { mode: 0o755 });
  for (const name of Object.keys(process.env))
    if (/^XDG_|_HOME$|CONFIG|APPDATA/.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv("HOME", user);
  vi.stubEnv("PATH", folder);
  onTestFinished(() => vi.unstubAllEnvs());
  const home = findHome(join(folder, "compa"));
  await refreshLauncher(home, { node: process.execPath, hook: join(import.meta.dirname, "../../../dist/hook.cjs") });
  return { user, home };
}

/** Every file, link and folder, by path. */
function snapshot(folder) {
  const describe = (path) => {
    const stats = lstatSync(path);
    if (stats.isSymbolicLink()) return { link: readlinkSync(path) };
    return stats.isFile() ? { bytes: readFileSync(path, "latin1"), mode: stats.mode } : {};
  };
  return Object.fromEntries(
    readdirSync(folder, { recursive: true }).map((name) => [join(folder, name), describe(join(folder, name))]),
  );
}

function connectFully(installer, home) {
  installer.connect(home);
  for (const suggestion of installer.suggestions(home)) suggestion.apply();
}

/** Our value as another tool would have written it: the same objects and lists, with its own entries in them. */
function asTheirs(value) {
  if (Array.isArray(value)) return JSON.parse(JSON.stringify(value).replace(/compa/gi, "other"));
  const inner = Object.entries(value).filter(([name, part]) => typeof part === "object" && !/compa/i.test(name));
  return { theirs: SECRET, ...Object.fromEntries(inner.map(([name, part]) => [name, asTheirs(part)])) };
}

/** The files that an installer shares with the person, each with contents that hold other people's entries. */
function sharedFiles(installer, { user, home }) {
  connectFully(installer, home);
  const written = Object.entries(snapshot(user)).filter(([, { bytes }]) => bytes !== undefined);
  installer.disconnect(home);
  const isOwn = ([path]) => /compa/i.test(path.slice(user.length));
  const shared = written
    .filter((file) => !isOwn(file))
    .map(([path, { bytes }]) => [
      path,
      path.endsWith(".toml") ? `key = "${SECRET}"\n` : `${JSON.stringify(asTheirs(parse(bytes)), null, 2)}\n`,
    ]);
  return { shared, own: written.filter(isOwn).map(([path]) => path) };
}

const STYLES = {
  "other people's entries": (path, text) => writeFileSync(path, text, { mode: 0o640 }),
  "comments, CRLF and a BOM": (path, text) => {
    const mark = path.endsWith(".toml") ? "#" : "//";
    writeFileSync(
      path,
      `\ufeff${mark} mine\n${text.replace(/(["}\]])\n/g, `$1 ${mark} note\n`)}`.replaceAll("\n", "\r\n"),
    );
  },
  "a link to a file elsewhere": (path, text) => {
    writeFileSync(`${path}.dotfile`, text);
    symlinkSync(`${path}.dotfile`, path);
  },
  "no file, but its folder": () => {},
};

function expectRoundTrip(installer, { user, home }) {
  const before = snapshot(user);
  expect(installer.inspect(home, user).state).toBe("absent");
  expect(installer.connect(home).changed).toBe(true);
  connectFully(installer, home);
  expect(installer.inspect(home, user).state).toBe("connected");
  expect(installer.suggestions(home)).toEqual([]);
  const connected = snapshot(user);
  for (const [path, { link }] of Object.entries(before)) expect(connected[path].link).toBe(link);
  expect(JSON.stringify(snapshot(home.dir))).not.toContain(SECRET);
  expect(installer.connect(home).changed).toBe(false);
  expect(snapshot(user)).toEqual(connected);
  expect(installer.disconnect(home).changed).toBe(true);
  expect(snapshot(user)).toEqual(before);
  expect(readdirSync(home.dir)).toEqual(["bin"]);
}

describe.each(INSTALLERS.map((installer) => [installer.agent.name, installer]))("%s", (_, installer) => {
  test("S14: in an empty home, connecting twice adds nothing, and disconnecting leaves no file or folder", async () => {
    expectRoundTrip(installer, await account());
  });

  test.each(Object.keys(STYLES))(
    "S14: settings with %s come back byte for byte, suggestions included",
    async (style) => {
      const computer = await account();
      const { shared, own } = sharedFiles(installer, computer);
      for (const path of [...own, ...shared.map(([path]) => path)]) mkdirSync(dirname(path), { recursive: true });
      for (const [path, text] of shared) STYLES[style](path, text);
      expectRoundTrip(installer, computer);
    },
  );

  test("a file that is broken, or that has our name and is not ours, is named and left alone, as is every other", async () => {
    const computer = await account();
    const { shared, own } = sharedFiles(installer, computer);
    const main = installer.inspect(computer.home, computer.user).file;
    for (const path of [...own, ...shared.map(([path]) => path).filter((path) => path === main)]) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, "{ mine");
      const before = snapshot(computer.user);
      expect(() => installer.connect(computer.home)).toThrow(path);
      expect(installer.disconnect(computer.home).changed).toBe(false);
      expect(snapshot(computer.user)).toEqual(before);
      rmSync(path);
    }
    expect.hasAssertions();
  });

  test("mutated settings are either named and left alone, or connected and given back byte for byte", async () => {
    const computer = await account();
    const { user, home } = computer;
    const files = sharedFiles(installer, computer).shared.map(([path, text]) => {
      const toml = path.endsWith(".toml");
      const texts = mutatedText(fc.constantFrom(text, ...(toml ? [TOML] : [])));
      const values = () => mutatedJson(fc.constant(parse(text))).map((value) => JSON.stringify(value, null, 1));
      return fc.tuple(fc.constant(path), toml ? texts : fc.oneof(texts, values()));
    });
    const property = fc.property(fc.tuple(...files), (written) => {
      for (const folder of [user, ...receipts(home)]) rmSync(folder, { recursive: true });
      mkdirSync(user);
      for (const [path, text] of written) {
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(path, text);
      }
      const before = snapshot(user);
      const named = new RegExp(`^${user}/.*The file was left as it is`, "s");
      try {
        installer.connect(home);
      } catch (error) {
        expect(error.message).toMatch(named);
        return void expect(snapshot(user)).toEqual(before);
      }
      expect(installer.inspect(home, user).state).toBe("connected");
      try {
        connectFully(installer, home);
      } catch (error) {
        expect(error.message).toMatch(named);
      }
      installer.disconnect(home);
      expect(snapshot(user)).toEqual(before);
    });
    fc.assert(property, runs(14, 3));
  });
});

test("with every agent connected at once, disconnecting them in the same order empties the home folder again", async () => {
  const { user, home } = await account();
  for (const installer of INSTALLERS) connectFully(installer, home);
  for (const installer of INSTALLERS) expect(installer.inspect(home, user).state).toBe("connected");
  for (const installer of INSTALLERS) installer.disconnect(home);
  expect(snapshot(user)).toEqual({});
});
