import { existsSync } from "node:fs";
import { join } from "node:path";
import { git, gitText } from "@compa/local/git/git";
import fc from "fast-check";
import { expect, test } from "vitest";
import { pageOf, patchOf, withoutHunk } from "../src/review/patch.ts";
import { treeOf } from "./checkpoint-rig.ts";
import { gitProject, HOSTILE, reviewRig, summary } from "./review-rig.ts";
import { outcome } from "./workspace-rig.ts";

const numbered = (count, word = "line", ending = "\n") =>
  Array.from({ length: count }, (_, at) => `${word} ${at + 1}${ending}`).join("");
const png = (text) => Buffer.from(`\x89PNG\r\n\x1a\n\0${text}`, "latin1");

test("a turn and a session list only the files that they changed, with no git repository", async () => {
  const rig = await reviewRig({ a: "1\n", b: "1\n", mine: "1\n", ".env": "KEY=1\n", ".gitignore": ".env\n" }, "true");
  expect((await rig.list("TURN")).unavailable).toMatch(/No turn/);
  await rig.turn(() => rig.write({ a: "1\n2\n" }));
  rig.write({ mine: "2\n" });
  await rig.turn(() => rig.write({ b: "2\n", ".gitignore": "" }));
  const last = { b: "modified +1 -1", ".gitignore": "modified +0 -1" };
  expect(summary(await rig.list("TURN"))).toEqual(last);
  const session = await rig.list("SESSION");
  expect(summary(session)).toEqual({ ...last, a: "modified +1 -0" });
  expect(session).toMatchObject({ added: 2, removed: 2, notes: [expect.stringContaining(".env")] });
  expect((await rig.list("BRANCH")).unavailable).toMatch(/no git repository/);
});

test("a branch shows every kind of change since its merge base, and reading leaves .git alone and runs nothing", async () => {
  const rig = await reviewRig({ old: numbered(20), gone: "x\n", tool: "x\n", "p.png": png("old"), kept: "1\n" });
  rig.sh("git switch -qc task; git mv old new; git commit -qm Move; git switch -q main; echo 2 > kept");
  rig.sh("git commit -qam Later; git switch -q task; rm gone; chmod +x tool; ln -s /etc/passwd link");
  rig.write({
    "p.png": png("new"),
    ".gitattributes": "* filter=f diff=d\n",
    ...Object.fromEntries(HOSTILE.map((name) => [name, "x"])),
  });
  const trap = `touch ${rig.folder}/ran`;
  for (const key of ["filter.f.clean", "filter.f.process", "diff.d.textconv", "diff.external", "core.fsmonitor"]) {
    rig.sh(`git config ${key} '${trap}'`);
  }
  rig.script(".git/hooks/post-index-change", trap);
  rig.write({ ".git/index.lock": "", new: `${numbered(20)}more\n` });
  const before = treeOf(join(rig.workspace, ".git"));
  const list = await rig.list("BRANCH");
  expect(list.base).toBe("main");
  expect(summary(list)).toEqual({
    new: "renamed old +1 -0",
    gone: "deleted +0 -1",
    tool: "modified +0 -0 Becomes executable",
    link: "added +1 -0 A symbolic link",
    "p.png": "modified binary",
    ".gitattributes": "added +1 -0",
    ...Object.fromEntries(HOSTILE.map((name) => [name, "added +1 -0"])),
  });
  const lines = async (path) =>
    (await rig.call("readDiff", rig.about(list, path))).parts.flatMap(({ hunk }) => hunk.lines);
  expect(await lines("new")).toEqual([" line 18", " line 19", " line 20", "+more"]);
  expect(await lines("link")).toEqual(["+/etc/passwd", "\\ No newline at end of file"]);
  for (const [old, text] of [
    [true, "old"],
    [false, "new"],
  ]) {
    const { data, mediaType } = await rig.call("readPicture", { ...rig.about(list, "p.png"), old });
    expect([Buffer.from(data), mediaType]).toEqual([png(text), "image/png"]);
  }
  await expect(rig.call("readPicture", rig.about(list, "link"))).rejects.toThrow(/not a picture/);
  await expect(rig.revert(list, "new")).rejects.toThrow(/through a filter/);
  await rig.call("getRepository");
  expect(treeOf(join(rig.workspace, ".git"))).toEqual(before);
  expect(existsSync(join(rig.folder, "ran"))).toBe(false);
});

test("a long diff comes in bounded pages that join up, as it was when listed", async () => {
  const rig = await reviewRig({ big: numbered(2000), wide: "a\n" });
  rig.write({ added: numbered(900), big: numbered(2000, "row"), wide: `${"é".repeat(500_000)}\n` });
  const list = await rig.list("UNCOMMITTED");
  rig.write({ big: "" });
  const parts = [];
  for (let cursor = ""; parts.length === 0 || cursor; ) {
    const page = await rig.call("readDiff", { ...rig.about(list, "big"), cursor });
    parts.push(...page.parts);
    cursor = page.nextCursor;
  }
  expect(parts.map(({ number, hunk }) => [number, hunk.oldStart, hunk.newStart, hunk.lines.length])).toEqual([
    [1, 1, 1, 200],
    [1, 201, 1, 2000],
    [1, 2001, 201, 1800],
  ]);
  expect(parts.flatMap(({ hunk }) => hunk.lines).join("\n")).toBe(
    (numbered(2000, "-line") + numbered(2000, "+row")).trim(),
  );
  const added = await rig.call("readDiff", rig.about(list, "added"));
  const [rest] = (await rig.call("readDiff", { ...rig.about(list, "added"), cursor: added.nextCursor })).parts;
  expect([added.parts[0].hunk.lines.at(-1), rest.hunk.lines[0], rest.hunk.lines.length]).toEqual([
    "+line 200",
    "+line 201",
    700,
  ]);
  const [wide] = (await rig.call("readDiff", rig.about(list, "wide"))).parts;
  expect([wide.hunk.lines[1], wide.cut]).toEqual([`+${"é".repeat(1999)}`, { 1: 996_002 }]);
  expect(await outcome(rig.call("readDiff", { ...rig.about(list, "big"), cursor: "-1" }))).toBe("InvalidArgument");
  expect(await outcome(rig.call("readDiff", { listing: list.listing, fileId: "../big" }))).toBe("NotFound");
  const teammate = await rig.device({ workspaces: [join(rig.folder, "other")] });
  for (const name of [
    "readDiff",
    "readPicture",
    "revert",
    "listChanges",
    "getRepository",
    "commit",
    "push",
    "openPullRequest",
  ]) {
    expect([name, await outcome(teammate(name, rig.about(list, "big")))]).toEqual([name, "PermissionDenied"]);
  }
});

test("a revert is exact, safe to repeat, refused once the file has changed, and can be undone", async () => {
  const text = `${numbered(30, "line", "\r\n")}end`;
  const rig = await reviewRig({ a: text, old: numbered(9) }, "chmod 640 old");
  const original = rig.tree();
  await rig.turn(() => {
    rig.write({ a: `${text.replace("line 2\r", "two")}\n` });
    rig.sh("mkdir to; mv old to/new");
  });
  const changed = rig.tree();
  const list = await rig.list("TURN");
  const { undoId } = await rig.revert(list, "a", 2, "key");
  expect(rig.read("a")).toBe(text.replace("line 2\r", "two"));
  expect(await rig.revert(list, "a", 2, "key")).toMatchObject({ undoId });
  expect(await outcome(rig.revert(list, "a", 1))).toBe("Aborted");
  const { checkpoints } = rig.bridge.owner;
  await checkpoints.undo({ id: undoId, digest: (await checkpoints.previewUndo({ id: undoId })).digest });
  expect(rig.tree()).toEqual(changed);
  await rig.revert(list, "a");
  await rig.revert(list, "to/new");
  expect(rig.tree()).toEqual(original);
  expect((await rig.list("TURN")).files).toEqual([]);
});

test("in a subfolder whose line endings git converts, a revert keeps them and never writes through a link", async () => {
  const text = numbered(30, "line", "\r\n");
  const start = "git config --global core.autocrlf true; git init -q; git add -A; git commit -qm First";
  const rig = await reviewRig({ "app/a": text, "app/b": text, "app/in/c": "c\r\n", outside: "" }, start, "app");
  rig.write({ "app/a": text.replace("line 2", "two").replace("line 29", "x"), outside: "changed" });
  rig.sh("rm -r app/b app/in; mkdir ../elsewhere; ln -s ../../elsewhere app/in");
  const list = await rig.list("BRANCH");
  expect(Object.keys(summary(list))).toEqual(["a", "b", "in", "in/c"]);
  await rig.revert(list, "a", 1);
  await rig.revert(list, "b");
  expect([rig.read("app/a"), rig.read("app/b")]).toEqual([text.replace("line 29", "x"), text]);
  await expect(rig.revert(list, "in/c")).rejects.toThrow(/not a folder/);
  expect(treeOf(join(rig.folder, "elsewhere"))).toEqual({});
});

test("reverting every hunk, in any order, gives back the old bytes", async () => {
  const { workspace } = gitProject({}, "git init -q");
  const call = { folder: workspace, signal: new AbortController().signal };
  const comparison = { withObjects: (work) => work(call) };
  const side = async (input) => ({ blob: await gitText(["hash-object", "-w", "--stdin"], { ...call, input }) });
  const odd = fc.constantFrom(
    "",
    "\n",
    "\r\n",
    "\r",
    "@@ -1 +1 @@\n",
    "\\ No newline\n",
    "-\xff\xfe\n",
    "+ x",
    "\xe2\x80\xa8\n",
  );
  const text = (pieces) =>
    Buffer.from(pieces.map((piece, at) => (at ? numbered(at * 3, at) : "") + piece).join(""), "latin1");
  const edits = fc.array(fc.tuple(odd, odd), { minLength: 1, maxLength: 6 });
  const property = fc.asyncProperty(edits, fc.infiniteStream(fc.nat()), async (pairs, picks) => {
    const wanted = text(pairs.map(([piece]) => piece));
    let content = text(pairs.map(([, piece]) => piece));
    const old = await side(wanted);
    for (let step = 0; !content.equals(wanted); step++) {
      expect(step).toBeLessThan(pairs.length);
      const patch = await patchOf(comparison, { old, now: await side(content) });
      content = withoutHunk(content, patch, 1 + (picks.next().value % pageOf(patch, "").parts.length), "\n");
    }
    expect(await git(["cat-file", "blob", old.blob], call)).toEqual(content);
  });
  await fc.assert(property, { seed: 28, numRuns: Number(process.env.RUNS ?? 30) });
});
