import { chmodSync, existsSync, mkdirSync, rmSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { COMMIT, changesIn, checkpointRig, treeOf } from "./checkpoint-rig.ts";

test("after rm -rf and git reset --hard, undo restores every byte, uncommitted and ignored work included", async () => {
  const rig = await checkpointRig({ ".gitignore": "*.local\nout/\n", "src/a.js": "a\n", "readme.md": "old\n" });
  rig.sh(`git init -q && ${COMMIT} && mkdir src/empty && ln -s a.js src/link`);
  rig.write({
    "readme.md": "new\n",
    "src/key.local": "k",
    "src/out/deep/b": "b",
    "src/big": Buffer.alloc(300_000, "ab\0"),
  });
  rig.sh("chmod 600 src/key.local; chmod 755 src/a.js");
  const before = rig.tree();
  const id = await rig.turn("rm -rf src && git reset -q --hard");
  const damaged = rig.tree();
  const { undoId, failures } = await rig.undo(id);
  expect(failures).toEqual([]);
  expect(rig.tree()).toEqual(before);
  await rig.undo(undoId);
  expect(rig.tree()).toEqual(damaged);
});

test("no attribute, setting or variable of git changes a byte, and none of the project's programs runs", async () => {
  const attributes = "* text eol=crlf ident filter=spy\n*.ps1 working-tree-encoding=UTF-16\n";
  const rig = await checkpointRig({ ".gitattributes": attributes, a: "x\r\ny\n$Id: 1 $\n", "b.ps1": "odd" });
  const spy = join(rig.folder, "spy");
  writeFileSync(spy, `#!/bin/sh\ntouch ${spy}.ran\n`, { mode: 0o755 });
  const config = `[core]\nautocrlf=true\nfsmonitor=${spy}\n[filter "spy"]\nclean=${spy}\nsmudge=${spy}\n`;
  rig.sh(
    `git init -q; cp ${spy} .git/hooks/post-index-change; printf '${config}' | tee -a .git/config > ../.gitconfig`,
  );
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv("GIT_CONFIG_GLOBAL", join(rig.folder, ".gitconfig"));
  vi.stubEnv("GIT_INDEX_FILE", join(rig.workspace, ".git/index"));
  const before = rig.tree({ withGit: true });
  await rig.undo(await rig.turn(() => rig.sh("rm a b.ps1")));
  expect(rig.tree({ withGit: true })).toEqual(before);
  expect(existsSync(`${spy}.ran`)).toBe(false);
});

test("nested repositories, and tracked files that a rule ignores, are saved", async () => {
  const rig = await checkpointRig({ "out/kept": "1", "lib/a": "2", "lib/b.gen": "3" });
  rig.sh(`(cd lib && git init -q && ${COMMIT}); git init -q && ${COMMIT}`);
  rig.write({ ".gitignore": "out/\n", "lib/.gitignore": "*.gen\n", "out/made": "4" });
  const id = await rig.turn(() => rig.sh("for f in out/* lib/*; do echo more >> $f; done"));
  expect(changesIn(await rig.preview(id))).toEqual({ "out/kept": "revert", "lib/a": "revert", "lib/b.gen": "revert" });
});

test("a workspace inside a repository has that one's ignore rules, unless they ignore all of it", async () => {
  for (const [rules, changes] of [
    ["*.log", { a: "revert" }],
    ["*", { a: "revert", "b.log": "revert" }],
  ]) {
    const rig = await checkpointRig({ ".gitignore": rules, "app/a": "", "app/b.log": "", c: "" }, { below: "app" });
    rig.sh("git init -q");
    const id = await rig.turn(() => rig.sh("echo x | tee app/a app/b.log c"));
    expect(changesIn(await rig.preview(id))).toEqual(changes);
  }
});

test("a file that was ignored is not taken for new when a turn drops the rule", async () => {
  const rig = await checkpointRig({ ".gitignore": ".env\ndata/\ntmp\n", ".env": "KEY=1", "data/db": "rows", tmp: "" });
  const id = await rig.turn(() => rig.sh("rm .gitignore tmp"));
  expect((await rig.preview(id)).notes.slice(1)).toEqual([
    "Deleted, and not in the checkpoint: tmp.",
    "Left alone, since the checkpoint does not hold them: .env and data/db.",
  ]);
  await rig.undo(id);
  expect(Object.keys(rig.tree()).sort()).toEqual([".env", ".gitignore", "data/", "data/db"]);
});

test("an ignored file that an edit names is saved first, and its content is not shown if it may be secret", async () => {
  const rig = await checkpointRig({ ".gitignore": ".env*\n", ".env": "KEY=1" });
  const before = rig.tree();
  const id = await rig.turn(async () => {
    for (const name of [".env", ".env", ".env.local"]) await rig.edit(name, "KEY=2");
  });
  expect((await rig.preview(id)).files.map(({ hunks }) => hunks)).toEqual([[], []]);
  await rig.undo(id);
  expect(rig.tree()).toEqual(before);
});

test("a change that keeps a file's size and time is seen", async () => {
  const rig = await checkpointRig({ a: "one", b: "" });
  rig.sh("touch -t 202001010000 a b");
  const id = await rig.turn(() => rig.sh("printf two > a; touch -t 202001010000 a; chmod 600 b"));
  expect(changesIn(await rig.preview(id))).toEqual({ a: "revert", b: "revert" });
});

test("a workspace without git that was itself deleted comes back, without node_modules or COMPA_HOME", async () => {
  const rig = await checkpointRig({ "src/a": "a", "node_modules/x/y": "y" });
  await rig.undo(await rig.turn(() => rmSync(rig.workspace, { recursive: true })));
  expect(Object.keys(rig.tree())).toEqual(["src/", "src/a"]);

  const holding = await checkpointRig({ a: "a" }, { home: "shop/state" });
  expect(changesIn(await holding.preview(await holding.turn("echo b > a")))).toEqual({ a: "revert" });
});

test("undo never writes or deletes through a link", async () => {
  const rig = await checkpointRig({ "src/a": "mine", b: "mine", "../outside/new": "theirs", "../outside/b": "theirs" });
  const outside = treeOf(join(rig.folder, "outside"));
  const id = await rig.turn("rm src/a; echo x > src/new; echo x > b");
  rig.sh("rm -r src b; ln -s ../outside src; ln -s ../outside/b b");
  const { failures } = await rig.undo(id, { otherOverlaps: 2 });
  expect(failures).toEqual(["src/a was left as it is: src is not a folder now."]);
  expect(rig.read("b")).toBe("mine");
  rig.sh("cd ..; mv shop moved; ln -s outside shop");
  await expect(rig.undo(id)).rejects.toThrow("A link has taken the workspace's place");
  expect(treeOf(join(rig.folder, "outside"))).toEqual(outside);
});

test("S29: a 5 GB file is skipped and named, a stale lock or a damaged index is no obstacle, and git's own files stay", async () => {
  const rig = await checkpointRig({ a: "1", b: "1", "data.bin": "" });
  rig.sh(
    `git init -q && ${COMMIT} && echo 2 > a && git -c user.name=D -c user.email=d@example.com stash -q && echo 2 > b && git add b`,
  );
  const ofGit = treeOf(join(rig.workspace, ".git"));
  const first = await rig.turn(() => truncateSync(join(rig.workspace, "data.bin"), 5 * 2 ** 30));
  expect((await rig.preview(first)).notes).toContain("Left alone, since they cannot be saved first: data.bin.");
  for (const name of ["index", "index.lock"]) writeFileSync(join(rig.store.directory, name), "half");
  const id = await rig.turn("echo 3 > a");
  expect((await rig.preview(id)).notes).toContain("Not saved, being larger than 100 MB: data.bin.");
  await rig.undo(id);
  expect(rig.read("a")).toBe("1");
  expect(treeOf(join(rig.workspace, ".git"))).toEqual(ofGit);
});

test("S29: past its time limit a checkpoint says what it skipped, and the next goes on from there", async () => {
  const rig = await checkpointRig({ a: "", b: "", c: "" }, { timeLimit: { ms: -1, filesAtOnce: 2 } });
  expect((await rig.start()).skipped).toEqual([expect.stringMatching(/^Not saved, for lack of time: [abc]\.$/)]);
  await rig.end();
  expect((await rig.start()).skipped).toEqual([]);
});

const NAMES = [
  "a",
  "b",
  "a b",
  "-rf",
  "new\nline",
  ":(top)x",
  "*",
  "[a]",
  "\\",
  '"',
  "caf\xc3\xa9",
  "bad\xff\xfe",
  "#",
  "git~1",
];
const entry = fc.tuple(
  fc.array(fc.constantFrom(...NAMES.slice(0, 2), ...NAMES), { minLength: 1, maxLength: 3 }),
  fc.oneof(
    fc.record({ bytes: fc.uint8Array({ maxLength: 4 }), mode: fc.constantFrom(0o644, 0o755, 0o600, 0o444, 0o640) }),
    fc.record({ link: fc.constantFrom("nowhere", "../missing") }),
    fc.constant({}),
  ),
);

/** Puts each entry in the place of whatever is there. */
function plant(root, entries) {
  for (const [parts, { bytes, mode, link }] of entries) {
    const at = (count) =>
      Buffer.concat([Buffer.from(`${root}/`), Buffer.from(parts.slice(0, count).join("/"), "latin1")]);
    for (let count = 1; count < parts.length; count++) {
      if (`${parts.slice(0, count).join("/")}/` in treeOf(root)) continue;
      rmSync(at(count), { force: true });
      mkdirSync(at(count));
    }
    const path = at(parts.length);
    rmSync(path, { recursive: true, force: true });
    if (link) symlinkSync(link, path);
    else if (!bytes) mkdirSync(path);
    else {
      writeFileSync(path, bytes);
      chmodSync(path, mode);
    }
  }
}

test("undo restores any tree exactly, and undoing that gives the other back", async () => {
  const rig = await checkpointRig();
  const entries = fc.array(entry, { maxLength: 25, size: "max" });
  const property = fc.asyncProperty(entries, entries, fc.boolean(), async (first, second, wipes) => {
    const wipe = () => {
      rmSync(rig.workspace, { recursive: true });
      mkdirSync(rig.workspace);
    };
    wipe();
    plant(rig.workspace, first);
    const before = rig.tree();
    const id = await rig.turn(() => {
      if (wipes) wipe();
      plant(rig.workspace, second);
    });
    const after = rig.tree();
    const { undoId, failures } = await rig.undo(id);
    expect(failures).toEqual([]);
    expect(rig.tree()).toEqual(before);
    if (undoId) await rig.undo(undoId);
    expect(rig.tree()).toEqual(after);
  });
  await fc.assert(property, { seed: 29, numRuns: 6, endOnFailure: true });
});
