import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Scope } from "@compa/proto/device";
import { ReviewService } from "@compa/proto/review";
import { WorktreeService } from "@compa/proto/worktree";
import { expect, test } from "vitest";
import { openDatabase } from "../src/journal/database.ts";
import { Settings } from "../src/journal/settings.ts";
import { previewDiscard } from "../src/worktrees/discard.ts";
import { WorktreeRecords } from "../src/worktrees/records.ts";
import { Worktrees } from "../src/worktrees/worktrees.ts";
import { pairPhone } from "./devices-rig.ts";
import { startTestBridge } from "./harness.ts";
import { gitProject, HOSTILE, summary } from "./review-rig.ts";
import { outcome } from "./workspace-rig.ts";

async function worktreeRig(files = { a: "1\n", b: "1\n" }, { start, journal = ":memory:", setupLimitMs } = {}) {
  const project = gitProject(files, start);
  const database = await openDatabase(journal);
  const settings = new Settings(database);
  const { signal } = new AbortController();
  const parts = { workFolder: join(project.folder, "compa-work"), records: new WorktreeRecords(settings), settings };
  const worktrees = new Worktrees({
    ...parts,
    busyFolders: () => [],
    vacate() {},
    sweeper: join(import.meta.dirname, "../../../dist/sweeper.cjs"),
    now: Date.now,
    signal,
    setupLimitMs,
  });
  const progress = [];
  async function create(words = "Fix it", below = "") {
    const made = await worktrees.create(join(project.workspace, below), words, (line) => progress.push(line), signal);
    const record = worktrees.records.around(made.folder);
    const preview = async () => previewDiscard(await worktrees.standing(record));
    return {
      ...made,
      preview,
      sh: (command) => project.sh(`cd '${made.folder}'; ${command}`),
      merge: () => worktrees.merge(record),
      discard: async (digest) => worktrees.discard(record, digest ?? (await preview()).digest),
    };
  }
  const leftovers = () => [
    ...worktrees.records.all,
    ...readdirSync(join(parts.workFolder, "worktrees/shop")),
    ...(project.sh("git branch; git worktree list").match(/compa-fix\S+/g) ?? []),
  ];
  return { ...project, database, worktrees, progress, create, leftovers };
}

test("ten tasks at once, whatever their words, each get a branch and a folder of their own", async () => {
  const rig = await worktreeRig();
  const words = [...HOSTILE, "../../x.lock", "日本語", "x".repeat(9000), "Fix the login", "Fix the login", ""];
  const made = await Promise.all(words.map((each) => rig.create(each)));
  expect(new Set(made.map(({ folder }) => folder)).size).toBe(10);
  for (const { branch, folder } of made) {
    expect(branch).toMatch(/^compa-[a-z0-9-]{1,33}-[0-9a-f]{6}$/);
    expect(folder).toBe(join(rig.folder, "compa-work/worktrees/shop", branch));
    expect(readFileSync(join(folder, "a"), "utf8")).toBe("1\n");
  }
  expect(made[7].sh("git branch --show-current")).toMatch(/^compa-fix-the-login-/);
});

test("the set-up command shows its progress, and one that fails or hangs leaves nothing behind", async () => {
  const rig = await worktreeRig();
  rig.worktrees.setSetup(rig.workspace, 'cp "$COMPA_REPOSITORY/a" copied; echo installing');
  const made = await rig.create();
  expect([rig.progress.at(-1), made.sh("cat copied")]).toEqual(["installing", "1\n"]);
  await made.discard();
  rig.worktrees.setSetup(rig.workspace, "echo no network >&2; exit 3");
  await expect(rig.create()).rejects.toThrow(/The set-up command failed\..*\n\nno network/);
  expect(rig.leftovers()).toEqual([]);

  const slow = await worktreeRig(undefined, { setupLimitMs: 100 });
  slow.worktrees.setSetup(slow.workspace, "sleep 600 & wait");
  await expect(slow.create()).rejects.toThrow(/took too long/);
  expect(slow.leftovers()).toEqual([]);
});

test("no repository, no commit and a detached head each get a plain answer", async () => {
  const rig = await worktreeRig(undefined, { start: "true" });
  await expect(rig.create()).rejects.toThrow(/needs a git repository/);
  rig.sh("git init -q");
  await expect(rig.create()).rejects.toThrow(/needs a first commit/);
  rig.sh("git add -A; git commit -qm First; git switch -q --detach");
  await expect((await rig.create()).merge()).rejects.toThrow(/came from a detached head/);
});

test("a merge changes nothing while either end is dirty or the two conflict, and is safe to repeat", async () => {
  const rig = await worktreeRig();
  const [first, second, third] = [await rig.create(), await rig.create(), await rig.create()];
  first.sh("echo first > a");
  await expect(first.merge()).rejects.toThrow(/worktree has uncommitted files: a\./);
  first.sh("git commit -qam One");
  rig.write({ b: "mine\n" });
  await expect(first.merge()).rejects.toThrow(/main has uncommitted changes: b\./);
  rig.sh("git commit -qam Mine");
  expect([await first.merge(), await first.merge()]).toEqual([1, 0]);
  expect([rig.read("a"), rig.read("b"), (await first.preview()).losses]).toEqual(["first\n", "mine\n", []]);

  second.sh("echo second > a; git commit -qam Two");
  const state = () => [rig.tree(), rig.sh("git show-ref; git status"), second.sh("git status")];
  const before = state();
  await expect(second.merge()).rejects.toThrow(/conflicts with main\. Nothing was merged\..*\n\na$/);
  expect(state()).toEqual(before);

  third.sh("touch c; git add c; git commit -qm Three");
  rig.write({ c: "ignored, and mine", ".git/info/exclude": "c" });
  await expect(third.merge()).rejects.toThrow(/Nothing was merged/);
  rig.sh("git switch -qc elsewhere");
  expect(await third.merge()).toBe(1);
  expect([rig.sh("git ls-tree --name-only main"), rig.read("c")]).toEqual(["a\nb\nc\n", "ignored, and mine"]);
});

test("a discard says all that would be lost, and goes ahead only for just that", async () => {
  const rig = await worktreeRig({ a: "1\n", ".gitignore": "built/\n" });
  const made = await rig.create();
  made.sh("git commit -q --allow-empty -m 'On the branch'; git switch -q --detach main");
  made.sh("git commit -q --allow-empty -m Adrift; echo 2 > a; mkdir built; touch new built/x");
  const { losses, digest } = await made.preview();
  const shown = losses.map(({ title, items }) => [title, items.map((item) => item.replace(/^\w{7,} /, "")).sort()]);
  expect(Object.fromEntries(shown)).toEqual({
    "2 commits that no other branch has": ["Adrift", "On the branch"],
    "1 file with uncommitted changes": ["a"],
    "1 untracked file": ["new"],
    "1 ignored file or folder": ["built/"],
  });
  made.sh("echo more > new");
  expect(await outcome(made.discard(digest))).toBe("Aborted");
  await made.discard();
  await made.discard(digest);
  expect(rig.leftovers()).toEqual([]);
});

test("a worktree that was deleted or broken by hand can still be merged and discarded", async () => {
  const rig = await worktreeRig();
  const [deleted, broken] = [await rig.create(), await rig.create()];
  deleted.sh('echo 2 > a; git commit -qam Two; rm -rf "$PWD"');
  broken.sh("rm .git");
  expect((await deleted.preview()).losses).toMatchObject([{ title: "1 commit that no other branch has" }]);
  expect((await broken.preview()).losses).toMatchObject([{ items: [broken.folder] }]);
  expect(await deleted.merge()).toBe(1);
  await Promise.all([deleted.discard(), broken.discard()]);
  expect(rig.leftovers()).toEqual([]);
});

test("a teammate reaches the worktrees of their repository alone, and cannot discard one under an agent", async () => {
  const bridge = await startTestBridge();
  await bridge.stop();
  const rig = await worktreeRig({ "app/a": "1\n" }, { journal: bridge.home.journal });
  const made = await rig.create("Fix it", "app");
  rig.database.close();
  await bridge.restart();
  const id = made.branch;
  const report = async (event) =>
    (await bridge.hook({ session_id: "s", cwd: made.folder, hook_event_name: event, prompt: "Go" })).output;
  await report("UserPromptSubmit");
  made.sh("echo 2 > a; git commit -qam Two; touch b");
  const phone = async (...workspaces) => (await pairPhone(bridge, { scope: Scope.DRIVE, workspaces })).connection;
  const [teammate, stranger] = [await phone(rig.workspace), await phone(join(rig.folder, "other"))];
  const { listWorktrees, previewDiscard, discardWorktree, setSetup } = WorktreeService.method;
  expect((await teammate.call(listWorktrees, {})).worktrees).toMatchObject([
    { id, folder: made.folder, repository: rig.workspace, base: "main", unmerged: 1, uncommitted: 1, busy: true },
  ]);
  const changes = await teammate.call(ReviewService.method.listChanges, { workspace: made.folder });
  expect(summary(changes)).toEqual({ a: "modified +1 -1", b: "added +0 -0" });
  const { digest } = await teammate.call(previewDiscard, { id });
  await expect(teammate.call(discardWorktree, { id, digest })).rejects.toThrow(/An agent is working/);
  expect(await outcome(teammate.call(setSetup, { workspace: rig.workspace, command: "id" }))).toBe("PermissionDenied");
  await report("Stop");
  expect((await stranger.call(listWorktrees, {})).worktrees).toEqual([]);
  expect(await outcome(stranger.call(previewDiscard, { id }))).toBe("NotFound");
  await stranger.call(discardWorktree, { id, digest });
  expect(existsSync(made.folder)).toBe(true);
  await teammate.call(discardWorktree, { id, digest });
  expect(existsSync(made.folder)).toBe(false);
});
