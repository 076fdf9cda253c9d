import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { versionOf } from "@compa/local/files/content";
import { EntryKind } from "@compa/proto/workspace";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { Reach } from "../src/workspace/reach.ts";
import { outcome, workspaceRig } from "./workspace-rig.ts";

test("a device reaches known workspaces and what is under a root, and cannot tell what else exists", async () => {
  const { bridge, base, workspace, call, write, ranIn } = await workspaceRig({
    ".git/HEAD": "ref: refs/heads/fix/tax\n",
    "src/a": "",
  });
  write({
    "../shop-2/a": "",
    "../code/blog/a": "",
    "../code/.hidden/a": "",
    "../later/.git": "gitdir: ../shop/.git\n",
  });
  const list = (folder) => outcome(call("listFolder", { workspace: folder }));
  const code = join(base, "code");
  const expectations = [
    [workspace, "ok"],
    [join(workspace, "src"), "ok"],
    [join(workspace, "gone"), "NotFound"],
    ["shop", "InvalidArgument"],
    ...[base, `${workspace}-2`, `${workspace}/../code`, join(base, "gone"), join(workspace, ".git")].map((folder) => [
      folder,
      "PermissionDenied",
    ]),
  ];
  for (const [folder, expected] of expectations) expect(await list(folder), folder).toBe(expected);

  await bridge.owner.workspaces.addRoot({ folder: code });
  await ranIn(join(base, "later"));
  await bridge.restart();
  expect(await call("listWorkspaces")).toMatchObject({
    workspaces: ["later", "shop"].map((name) => ({ name, repository: true, branch: "fix/tax" })),
    roots: [code],
  });
  const blog = join(code, "blog");
  expect(await call("browseFolders", { folder: code })).toMatchObject({
    parent: "",
    folders: [{ folder: blog, repository: false }],
  });
  expect((await call("browseFolders", { folder: blog })).parent).toBe(code);
  await bridge.owner.workspaces.removeRoot({ folder: code });
  expect(await list(blog)).toBe("PermissionDenied");
});

test("a hook cannot make a home, system or settings folder known, nor can a later link move a workspace", async () => {
  const { bridge, base, at, call, write, ranIn } = await workspaceRig({ "sub/a": "" });
  const home = join(base, "people/me");
  write({ "../people/me/.ssh/key": "", "../people/me/.config/nvim/.git/HEAD": "", "../private/a": "" });
  vi.stubEnv("HOME", home);
  onTestFinished(() => vi.unstubAllEnvs());
  const refused = ["/", "/etc", tmpdir(), home, dirname(home), join(home, ".ssh"), bridge.home.dir];
  for (const folder of [...refused, join(home, ".config/nvim")]) await ranIn(folder);
  for (const folder of refused) {
    expect(await outcome(call("listFolder", { workspace: folder })), folder).toBe("PermissionDenied");
  }
  expect((await call("listWorkspaces")).workspaces.map(({ name }) => name)).toEqual(["nvim", "shop"]);

  bridge.advance(-60_000);
  await ranIn(at("sub"));
  rmSync(at("sub"), { recursive: true });
  symlinkSync("../private", at("sub"));
  expect(await outcome(call("listFolder", { workspace: at("sub") }))).toBe("PermissionDenied");
  bridge.advance(120_000);
  await ranIn(at("sub"));
  expect(await outcome(call("listFolder", { workspace: at("sub") }))).toBe("ok");
});

test("COMPA_HOME stays hidden under a root, and a root that becomes a link allows nothing", async () => {
  const { bridge, base, call, write } = await workspaceRig();
  const workspace = dirname(bridge.home.dir);
  await bridge.owner.workspaces.addRoot({ folder: workspace });
  expect((await call("listFolder", { workspace })).entries.map(({ name }) => name)).toEqual(["web"]);
  for (const path of ["home/owner.token", "HOME/owner.token"]) {
    expect(await outcome(call("readFile", { workspace, path }))).toBe("PermissionDenied");
  }
  const query = readFileSync(bridge.home.ownerToken, "utf8").trim();
  expect((await call("searchFiles", { workspace, query })).hits).toEqual([]);
  expect((await call("findFiles", { workspace })).paths).toEqual(["web/index.html"]);
  expect(await outcome(bridge.owner.workspaces.addRoot({ folder: bridge.home.dir }))).toBe("InvalidArgument");

  write({ "../code/a": "" });
  await bridge.owner.workspaces.addRoot({ folder: join(base, "code") });
  renameSync(join(base, "code"), join(base, "moved"));
  symlinkSync("moved", join(base, "code"));
  expect(await outcome(call("listFolder", { workspace: join(base, "code") }))).toBe("PermissionDenied");
});

test("a teammate's device sees and reaches its own workspaces alone", async () => {
  const { bridge, base, workspace, device, write, ranIn } = await workspaceRig();
  write({ "../other/a": "" });
  const other = join(base, "other");
  await ranIn(other);
  await bridge.owner.workspaces.addRoot({ folder: base });
  const call = await device({ workspaces: [workspace] });
  expect(await call("listWorkspaces")).toMatchObject({ workspaces: [{ folder: workspace }], roots: [workspace] });
  expect((await call("browseFolders", { folder: workspace })).parent).toBe("");
  for (const name of ["browseFolders", "listFolder", "readFile", "writeFile", "findFiles", "searchFiles"]) {
    const input = { workspace: other, folder: other, path: "a", query: "a" };
    expect(await outcome(call(name, input)), name).toBe("PermissionDenied");
  }
});

test("no path or link leads a read, a write, a listing or a search out of the workspace or into .git", {
  timeout: 90_000,
}, async () => {
  const SECRET = "secret\n";
  const secrets = { "../out/s": SECRET, "../shop2/s": SECRET, ".git/s": SECRET, "d/.GIT/s": SECRET, "git~1/s": SECRET };
  const { bridge, base, workspace, at, call, read } = await workspaceRig({ s: "", "d/s": "", ...secrets });
  mkdirSync(at("d/d"));
  const reach = new Reach({ compaHome: bridge.home.dir });
  const places = ["..", "../..", "../out", "../../out", "../shop2", ".git", "../.git", "d/.GIT", "git~1", "d", "."];
  const place = fc.constantFrom(...places, "l", "m", "d/l", join(base, "out"), workspace);
  const odd = fc.constantFrom("", "\0", "..\\out", "%2e%2e", ".git.", ".g\u200cit", "~", "new", "x".repeat(300));
  const pathTo = (part, most) =>
    fc
      .tuple(fc.array(part, { maxLength: most }), fc.constantFrom(["s"], ["s"], ["new"], []))
      .map((parts) => parts.flat().join("/") || ".");
  const links = fc.record({ l: pathTo(place, 2), m: place, "d/l": place });
  const paths = fc.array(pathTo(fc.oneof(fc.constantFrom("l", "m", "d/l"), place, odd), 3), { minLength: 6 });
  const outcomes = new Set();
  const property = fc.asyncProperty(links, paths, async (targets, tried) => {
    for (const [name, target] of Object.entries(targets)) {
      rmSync(at(name), { force: true });
      symlinkSync(target, at(name));
    }
    for (const path of tried) {
      const real = await reach.file(workspace, path).catch(() => undefined);
      if (real) expect(`${real}/`.startsWith(`${workspace}/`) && !/\/\.git(\/|$)/i.test(real), path).toBe(true);
      // Through the tunnel go all that were let in, and one that was not.
      if (!real && path !== tried[0]) continue;
      const reading = call("readFile", { path });
      outcomes.add(await outcome(reading));
      expect((await reading.catch(() => ({}))).text).not.toBe(SECRET);
      outcomes.add(await outcome(call("writeFile", { path, version: versionOf(Buffer.from(SECRET)), text: "lost" })));
      const { entries } = await call("listFolder", { path }).catch(() => ({ entries: [] }));
      for (const { name, kind } of entries) {
        expect(name).not.toMatch(/^(out|shop|\.git)$/i);
        if (kind === EntryKind.FILE) expect(readFileSync(join(real, name), "utf8")).not.toBe(SECRET);
      }
    }
    expect((await call("searchFiles", { query: "secret" })).hits).toEqual([]);
  });
  await fc.assert(property, { seed: 30, numRuns: 20 });
  for (const name of Object.keys(secrets)) expect(String(read(name))).toBe(SECRET);
  expect([readdirSync(join(base, "out")), existsSync(join(base, "new"))]).toEqual([["s"], false]);
  expect([...outcomes].sort()).toEqual(["Aborted", "FailedPrecondition", "NotFound", "PermissionDenied", "ok"]);
});
