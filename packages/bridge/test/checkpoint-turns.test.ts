import { randomBytes } from "node:crypto";
import { readdirSync, truncateSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { CheckpointKind, CheckpointService, Resolution } from "@compa/proto/checkpoint";
import { Scope } from "@compa/proto/device";
import { Cover } from "@compa/proto/request";
import { Code } from "@connectrpc/connect";
import { expect, onTestFinished, test, vi } from "vitest";
import { Checkpoints } from "../src/checkpoints/checkpoints.ts";
import { whyNoCheckpoints } from "../src/checkpoints/place.ts";
import { combine } from "../src/policy/risk.ts";
import { COMMIT, changesIn, checkpointRig, newProject } from "./checkpoint-rig.ts";
import { pairPhone } from "./devices-rig.ts";
import { claudePayload, startTestBridge } from "./harness.ts";

function deferred() {
  let resolve = () => {};
  return { promise: new Promise((given) => (resolve = given)), resolve };
}

const LINES = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";

test("S28: undo lists what it will change, leaves later work alone, asks where edits overlap, and can be undone", async () => {
  const rig = await checkpointRig({ merged: LINES, clash: LINES, plain: LINES, theirs: LINES });
  const id = await rig.turn(() => {
    for (const name of ["merged", "clash", "plain", "made"]) rig.write({ [name]: LINES.replace("1", "agent") });
  });
  rig.write({ "report.txt": "a script's", merged: rig.read("merged").replace("9", "developer") });
  const second = rig.session("Codex");
  await second.turn(() => rig.write({ clash: LINES.replace("1", "codex"), theirs: "codex" }));
  const beforeUndo = rig.tree();

  const preview = await rig.preview(id);
  expect(changesIn(preview)).toEqual({ clash: "overlaps", made: "delete", merged: "merge", plain: "revert" });
  expect(preview.notes[0]).toMatch(/^Commits and pushes stay/);
  expect(preview.files[2].hunks[0].lines).toEqual(["-agent", "+1", " 2", " 3", " 4"]);
  await expect(rig.undo(id, preview)).rejects.toMatchObject({ code: Code.InvalidArgument });
  expect(rig.tree()).toEqual(beforeUndo);

  const result = await rig.undo(id, { ...preview, resolutions: { [preview.files[0].id]: Resolution.KEEP } });
  expect(result).toMatchObject({ filesChanged: 3, filesKept: 1 });
  const { made: _, ...rest } = beforeUndo;
  expect(rig.tree()).toEqual({ ...rest, merged: `644 ${LINES.replace("9", "developer")}`, plain: `644 ${LINES}` });
  await rig.undo(result.undoId);
  expect(rig.tree()).toEqual(beforeUndo);
});

test("an undo takes chosen files, can be repeated, and is refused if a file changed since its preview", async () => {
  const rig = await checkpointRig({ a: "1", b: "1" });
  const id = await rig.turn(() => rig.write({ a: "2", b: "2" }));
  const stale = await rig.preview(id);
  rig.write({ b: "3" });
  await expect(rig.undo(id, stale)).rejects.toMatchObject({ code: Code.Aborted });
  const { digest, files } = await rig.preview(id);
  rig.write({ unrelated: "" });
  const request = { digest, key: "once", fileIds: [files.find(({ path }) => path === "a").id] };
  await expect(rig.undo(id, { digest, fileIds: ["../b"] })).rejects.toMatchObject({ code: Code.InvalidArgument });
  const [first, again] = await Promise.all([rig.undo(id, request), rig.undo(id, request)]);
  expect(again).toEqual(first);
  expect([rig.read("a"), rig.read("b")]).toEqual(["1", "3"]);
});

test("of two sessions that work at once, undoing one leaves the other's edits and asks about shared files", async () => {
  const rig = await checkpointRig({ mine: "1", theirs: "1", both: "1" });
  const other = rig.session("Codex");
  const id = await rig.turn(async () => {
    await other.start();
    for (const name of ["mine", "both"]) await rig.edit(name, "claude");
    for (const name of ["theirs", "both"]) await other.edit(name, "codex");
  });
  const preview = await rig.preview(id);
  expect(changesIn(preview)).toEqual({ mine: "revert", both: "overlaps" });
  expect(preview.notes).toContain("Left alone, as the other session's edits: theirs.");
});

test("starts and ends may come late, twice or never, and a turn under way can be undone", async () => {
  const rig = await checkpointRig({ a: "0\n" });
  await rig.run("echo 1 > a");
  await rig.start("First");
  await rig.start("First");
  rig.advance(60_000);
  await rig.start("Second");
  await rig.end();
  await rig.end();
  await rig.run("echo 2 > a");
  const turns = (await rig.settled()).filter(({ kind }) => kind === CheckpointKind.TURN);
  expect(turns.map(({ title, filesChanged, endGuessed }) => [title, filesChanged, endGuessed])).toEqual([
    ["", undefined, undefined],
    ["Second", 0, false],
    ["First", 1, true],
  ]);
  await rig.undo(turns[0].id);
  expect(rig.read("a")).toBe("1\n");
});

test("a destructive action gets one checkpoint of its own, and undoing it keeps the turn's earlier work", async () => {
  const rig = await checkpointRig({ "src/a": "old" });
  await rig.turn(async () => {
    await rig.edit("src/a", "new");
    await rig.checkpoints.beforeAction(rig.subject("rm -rf src"));
    await rig.run("rm -rf src");
  });
  const [action, ...others] = await rig.settled();
  expect([action.title, others.length]).toEqual(["rm -rf src", 1]);
  await rig.undo(action.id);
  expect(rig.read("src/a")).toBe("new");
});

test("an agent does not wait past its limit, and the turn is then marked as not covered", async () => {
  const rig = await checkpointRig({ a: "1" }, { agentWaitMs: 20 });
  let release = () => {};
  rig.store.exclusively(() => new Promise((resolve) => (release = resolve)));
  rig.checkpoints.turnStarted(rig.source, "Work");
  await rig.checkpoints.turns.recorded();
  await rig.run("rm a");
  await rig.checkpoints.turns.recorded();
  release();
  expect(await rig.settled()).toMatchObject([{ late: true }]);
});

test("without git a turn is not covered, a card says so, and the agent goes on", async () => {
  const rig = await checkpointRig({ a: "1" });
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv("PATH", rig.folder);
  await rig.checkpoints.beforeAction(rig.subject("touch b"));
  const [{ id }] = await rig.settled();
  await expect(rig.preview(id)).rejects.toThrow("Checkpoints need git");
  await expect.poll(() => rig.checkpoints.cover(rig.subject("touch b"))).toMatchObject({ cover: Cover.NONE });
});

test("no checkpoint is taken of a home folder, its parents, the temporary folder or a missing one", async () => {
  const { workspace, folder } = newProject();
  for (const root of ["/", homedir(), dirname(homedir()), tmpdir(), "/etc", join(workspace, "missing"), "relative"]) {
    expect(await whyNoCheckpoints(root, join(folder, "compa")), root).toBeDefined();
  }
  expect(await whyNoCheckpoints(workspace, folder)).toBeDefined();
  expect(await whyNoCheckpoints(workspace, join(folder, "compa"))).toBeUndefined();
});

test("a card says whether undo will cover its action", async () => {
  const rig = await checkpointRig({
    ".gitignore": "data\n",
    "src/a": "",
    "data/small": "",
    "data/huge": "",
    "lib/.git": "",
    "clones/a/b/.git": "",
  });
  truncateSync(join(rig.workspace, "data/huge"), 2 ** 30);
  for (const [wish, cover, text] of [
    ["rm -rf src", Cover.FULL, "what this deletes"],
    ["rm -rf src && git reset --hard", Cover.FULL, "Commits"],
    ["rm data/small", Cover.FULL, "what this deletes"],
    ["rm -rf data", Cover.PARTIAL, "larger than 100 MB: data/huge"],
    ["rm data/huge", Cover.NONE, "larger than 100 MB"],
    ["rm -rf lib", Cover.PARTIAL, "git history in lib"],
    ["rm -rf clones/*", Cover.PARTIAL, "git history in clones/a/b"],
    ["git clean -fdx", Cover.PARTIAL, "larger than 100 MB: data/huge"],
    ["git clean -fdx src", Cover.FULL, "Commits"],
    ["rm -rf src/*", Cover.FULL, "Commits"],
    ["echo x > data/huge", Cover.NONE, "larger than 100 MB"],
    ["find . -name '*.db' -delete", Cover.PARTIAL, "ignored"],
    ["aws s3 sync . s3://shop --delete", Cover.NONE, "only the workspace's files"],
    ["git -C ../other reset --hard", Cover.PARTIAL, "the rest"],
    ["docker exec app git reset --hard", Cover.PARTIAL, "the rest"],
    ["rm -r src; git push origin main", Cover.PARTIAL, "the rest"],
    ["git push --force", Cover.NONE, "only the workspace's files"],
    ["rm -rf .git", Cover.NONE, "only the workspace's files"],
    ["echo x > /etc/other", Cover.NONE, "only the workspace's files"],
    [{ kind: "edit", path: "src/a" }, Cover.FULL, "this edit"],
    [{ kind: "edit", path: "../other" }, Cover.NONE, "not one of the workspace's"],
  ]) {
    const expected = { cover, text: expect.stringContaining(text) };
    await expect
      .poll(() => rig.checkpoints.cover(rig.subject(wish)), { message: JSON.stringify(wish) })
      .toMatchObject(expected);
  }
  expect(await rig.checkpoints.cover(rig.subject("ls"))).toBeUndefined();
});

test.each(["rm -rf data/*", "rm *.db", "git clean -fdxq", "echo new > local.db", "cp a data/kept"])(
  "undo brings back the ignored files that are lost to %j",
  async (command) => {
    const ignored = { "data/a/b": "1", "data/kept": "2", "local.db": "3", "other.db": "4" };
    const rig = await checkpointRig({ ".gitignore": "data\n*.db\n", a: "a", ...ignored });
    rig.sh(`git init -q; ${COMMIT}`);
    const before = rig.tree();
    const id = await rig.turn(command);
    expect(rig.tree()).not.toEqual(before);
    await rig.undo(id);
    expect(rig.tree()).toEqual(before);
  },
);

test("every ignored file of a patch is saved, not only its first", async () => {
  const rig = await checkpointRig({ ".gitignore": "*.db\n", a: "1", "b.db": "1" });
  const [first, second] = ["a", "b.db"].map((path) => rig.subject({ kind: "edit", path }));
  const id = await rig.turn(async () => {
    await rig.checkpoints.beforeAction({ ...first, rating: combine([first.rating, second.rating], false) });
    rig.write({ a: "2", "b.db": "2" });
  });
  await rig.undo(id);
  expect([rig.read("a"), rig.read("b.db")]).toEqual(["1", "1"]);
});

test("a hook waits for the snapshot of its own session's turn, and for no other's", async () => {
  const bridge = await startTestBridge();
  const [slow, quick] = [newProject().workspace, newProject().workspace];
  const saving = deferred();
  const spy = vi
    .spyOn(Checkpoints.prototype, "caughtUp")
    .mockImplementation(async (workspace) => (workspace === slow ? saving.promise : undefined));
  onTestFinished(() => spy.mockRestore());
  const hook = async (name, cwd) => (await bridge.hook(claudePayload(name, { cwd, session_id: cwd }))).output;
  await hook("user-prompt-submit", quick);
  const protecting = deferred();
  const gate = vi.spyOn(Checkpoints.prototype, "beforeAction").mockImplementation(() => protecting.promise);
  onTestFinished(() => gate.mockRestore());
  const acting = hook("pre-tool-use-bash", quick);
  await expect.poll(() => gate.mock.calls.length).toBe(1);
  let started = false;
  const starting = hook("user-prompt-submit", slow).then(() => (started = true));
  await expect.poll(() => spy.mock.calls.flat()).toContain(slow);
  protecting.resolve();
  await acting;
  expect(started).toBe(false);
  saving.resolve();
  await starting;
});

test("the oldest checkpoints go when the budget or retention says so, and what does not fit is named", async () => {
  const rig = await checkpointRig();
  rig.settings.set("checkpoint-mb", "1");
  const ids = [];
  for (let turn = 0; turn < 4; turn++) {
    ids.push(await rig.turn(() => rig.write({ a: randomBytes(230_000) })));
    await rig.checkpoints.stores.prune(rig.workspace);
  }
  const kept = (await rig.settled()).map(({ id }) => id);
  expect(kept).not.toContain(ids[0]);
  expect(Number.parseInt(rig.sh("du -sk ../compa/undo-store/*/objects"), 10)).toBeLessThan(1024);
  expect(await rig.undo(ids[3])).toMatchObject({ filesChanged: 1, failures: [] });
  rig.write({ b: randomBytes(2_000_000) });
  expect((await rig.start()).skipped).toEqual([expect.stringMatching(/lack of room.*: b\.$/)]);
  rig.advance(31 * 86_400_000);
  await rig.checkpoints.stores.prune();
  expect(readdirSync(join(rig.folder, "compa/undo-store"))).toEqual([]);
});

test("a phone undoes a turn that hooks reported before a restart; watching or another workspace is not enough", async () => {
  const bridge = await startTestBridge();
  const { workspace, write, read, folder } = newProject({ "src/a": "old" });
  const hook = async (name) => (await bridge.hook(claudePayload(name, { cwd: workspace }))).output;
  const list = async () =>
    (await bridge.owner.checkpoints.listCheckpoints({ workspace: join(workspace, "src") })).checkpoints;
  await hook("user-prompt-submit");
  await expect.poll(list).toMatchObject([{ title: "Fix the tax rate", cover: Cover.FULL, open: true }]);
  write({ "src/a": "new" });
  await hook("stop");
  await expect.poll(list).toMatchObject([{ open: false, filesChanged: 1 }]);
  await bridge.restart();
  const [{ id, session }] = await list();
  const { listCheckpoints, previewUndo, undo } = CheckpointService.method;

  const watcher = (await pairPhone(bridge, { scope: Scope.WATCH })).connection;
  expect((await watcher.call(listCheckpoints, { session })).checkpoints).toHaveLength(1);
  await expect(watcher.call(previewUndo, { id })).rejects.toMatchObject({ code: Code.PermissionDenied });
  const teammate = (await pairPhone(bridge, { workspaces: [join(workspace, "src")] })).connection;
  for (const asked of [{ session }, { workspace }, { workspace: folder }, { workspace: join(workspace, "src") }]) {
    expect((await teammate.call(listCheckpoints, asked)).checkpoints).toEqual([]);
  }
  await expect(teammate.call(previewUndo, { id })).rejects.toThrow();

  const phone = (await pairPhone(bridge)).connection;
  const { digest } = await phone.call(previewUndo, { id });
  const { undoId } = await phone.call(undo, { id, digest, key: "k" });
  expect(read("src/a")).toBe("old");
  expect(await list()).toMatchObject([{ id: undoId, kind: CheckpointKind.UNDO }, { undoneBy: undoId }]);
});
