import { existsSync, mkdirSync, readdirSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { COMMIT, newProject, treeOf } from "../packages/bridge/test/checkpoint-rig.ts";
import { newComputer } from "./support/computer.ts";

function scene(files) {
  const computer = newComputer();
  const project = newProject(files, computer.home);
  const report = (event, more = {}) =>
    computer.hook({ session_id: "one", cwd: project.workspace, hook_event_name: event, ...more }).done;
  const latest = () => expect.poll(async () => (await computer.json("checkpoints"))[0], { timeout: 120_000 });
  async function turn(prompt, command) {
    await report("UserPromptSubmit", { prompt });
    await latest().toMatchObject({ title: prompt, covered: true });
    project.sh(command);
    await report("Stop");
    await latest().toMatchObject({ open: false });
  }
  return { ...computer, ...project, report, turn };
}

test("S28: compa undo shows what it will change, needs a yes, keeps overlaps unless told, and can be undone", async () => {
  const { compa, json, startBridge, turn, write, read, tree } = scene({
    "src/a": "a\n",
    b: "b\n",
    "c\u001b[2J": "c\n",
  });
  await startBridge("--port", "0");
  expect(await compa("undo")).toMatchObject({ code: 2, stderr: expect.stringContaining("no checkpoints yet") });
  await turn("Tidy up", "rm -r src c*; echo agent > b");
  write({ b: "developer\n" });
  const damaged = tree();

  const shown = await compa("undo", "--diff");
  expect(shown).toMatchObject({ code: 2, stderr: "Nothing was changed. To undo this, add --yes.\n" });
  expect(shown.stdout).toMatch(/overlaps {2}b .*\| -developer.*recreate {2}src\/a.*Commits and pushes stay/s);
  expect(shown.stdout).not.toContain("\u001b");
  expect(tree()).toEqual(damaged);

  const { undoId, filesChanged } = await json("undo", "--yes", "--file", "src");
  expect([filesChanged, read("src/a")]).toEqual([1, "a\n"]);
  await json("undo", undoId.slice(0, 7), "--yes");
  expect(tree()).toEqual(damaged);

  expect(await compa("undo", "--yes")).toMatchObject({ code: 1, stderr: expect.stringContaining("Kept 1 file") });
  expect([read("src/a"), read("b")]).toEqual(["a\n", "developer\n"]);
  await json("undo", "--yes", "--overlaps", "restore");
  expect(read("b")).toBe("b\n");
  expect((await compa("undo", "--yes")).stdout).toContain("nothing to undo");
});

test("S29: a checkpoint of 40,000 files, staged changes and a 5 GB file is killed halfway, and the next one works", {
  timeout: 240_000,
}, async () => {
  const { home, workspace, sh, read, json, startBridge, report, turn } = scene({ a: "1\n", b: "1\n", "data.bin": "" });
  sh(`git init -q; git config user.name Dev; git config user.email dev@example.com; ${COMMIT}`);
  sh("git rm -q --cached data.bin; echo 2 > a; git stash -q -- a; echo 2 > b; git add b");
  truncateSync(join(workspace, "data.bin"), 5 * 2 ** 30);
  for (let number = 0; number < 40_000; number++) {
    if (number < 400) mkdirSync(join(workspace, `d${number}`));
    writeFileSync(join(workspace, `d${number % 400}`, `f${number}`), number % 400 === 7 ? `${number}` : "");
  }
  const ofGit = treeOf(join(workspace, ".git"));

  const bridge = await startBridge("--port", "0");
  await report("UserPromptSubmit", { prompt: "First" });
  const stores = join(home, ".compa/undo-store");
  const isWriting = () =>
    existsSync(stores) && readdirSync(stores).some((name) => existsSync(join(stores, name, "index.lock")));
  await expect.poll(isWriting, { interval: 2, timeout: 60_000 }).toBe(true);
  bridge.child.kill("SIGKILL");
  await bridge.done;

  await startBridge("--port", "0");
  await turn("Second", "rm -r d7; echo 3 > b");
  expect(await json("checkpoints")).toMatchObject([
    { filesChanged: 101, skipped: ["Not saved, being larger than 100 MB: data.bin."] },
    { title: "First", covered: false, reason: "The bridge stopped before it was taken." },
  ]);
  expect(await json("undo", "--yes")).toMatchObject({ filesChanged: 101 });
  expect([read("b"), read("d7/f407")]).toEqual(["2\n", "407"]);
  expect(treeOf(join(workspace, ".git"))).toEqual(ofGit);
  expect(isWriting()).toBe(false);
});
