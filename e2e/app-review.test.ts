import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FIND_VIOLATIONS } from "../apps/mobile-expo/test/axe.ts";
import { writeFiles } from "../packages/local/test/write-files.ts";
import { newScene, scrollTo, WIDE } from "./app-scene.ts";
import { frames, playClaude } from "./app-session-scene.ts";

const AGENT = join(import.meta.dirname, "../packages/bridge/test/driven-agent.mjs");
const picture = (name) => readFileSync(join(import.meta.dirname, "../apps/mobile-expo/public", name));
const numbered = (count, line) => Array.from({ length: count }, (_, index) => `${line(index + 1)}\n`).join("");
const price = (rate, rounding) => `import { discount } from "./cart.js";

/** The price with tax, in cents. */
export function total(items, code) {
  const tax = ${rate};
  const net = items.reduce((sum, item) => sum + item.cents, 0);
  return round((net - discount(code)) * (1 + tax));
}
${numbered(8, (n) => `export const band${n} = ${n * 100};`)}
function round(cents) {
  return ${rounding};
}
`;

test("a turn is reviewed, commented on, partly reverted, committed and pushed, and a worktree merged and discarded", async () => {
  const scene = await newScene({ reducedMotion: "reduce" });
  const { page, context, computer, button, see } = scene;
  const write = (name, text, folder = computer.workspace) => writeFiles(folder, { [name]: text });
  const path = (name) => join(computer.workspace, name);
  const git = (...args) =>
    execFileSync("git", args, { cwd: computer.workspace, env: computer.env, stdio: "pipe", encoding: "utf8" }).trim();
  const open = (query) => page.goto(`${new URL(page.url()).origin}/?${new URLSearchParams(query)}`);
  const file = (name) => page.getByRole("option", { name });
  const box = (name) => page.getByRole("textbox", { name, exact: true });
  const keys = async (...names) => {
    for (const name of names) await page.keyboard.press(name);
  };
  const look = async (name) => {
    await scene.screenshot(`review-${name}`);
    expect(await page.evaluate(FIND_VIOLATIONS), name).toEqual([]);
  };
  const remote = join(computer.home, "remote.git");
  write(".gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n", computer.home);
  write("src/price.js", price("0.2", "Math.floor(cents)"));
  write(
    "src/cart.js",
    numbered(9, (n) => `cart(${n});`),
  );
  write("old.txt", "old\n");
  write("logo.png", picture("badge.png"));
  write("run.sh", "echo run\n");
  git("init", "-b", "main");
  git("add", ".");
  git("commit", "-m", "Start");
  git("init", "--bare", remote);
  git("remote", "add", "origin", remote);

  const agent = playClaude(computer, computer.workspace);
  await agent.listen();
  const turn = async (prompt, work) => {
    await agent.flush();
    await computer.hook(agent.payload("user-prompt-submit", { prompt })).done;
    await expect.poll(() => computer.compa("checkpoints").then(({ stdout }) => stdout)).toContain(prompt);
    work();
    await agent.stop("Done.");
  };
  await turn("Fix the tax rate", () => {
    write("src/price.js", price("0.21", "Math.round(cents); // \u202eup"));
    write(
      "src/rates.js",
      numbered(3000, (n) => `export const rate${n} = "<b>${n}</b>";`),
    );
    write("logo.png", picture("icon-192.png"));
    renameSync(path("src/cart.js"), path("src/basket.js"));
    rmSync(path("old.txt"));
    execFileSync("chmod", ["+x", path("run.sh")]);
  });
  const session = (await computer.json("sessions"))[0].id;
  await open({ screen: "review", session });
  await see("6 files changed");
  for (const name of [/basket.js .*Renamed from src.cart.js/, /run.sh .*executable/, /old.txt Deleted/])
    await file(name).waitFor();
  await button("Commit").waitFor();
  await look("list");
  await file("logo.png").tap();
  await expect.poll(() => page.evaluate(() => [...document.images].filter((one) => one.naturalWidth).length)).toBe(2);
  await look("pictures");
  await button("Back").tap();

  // By tap. What is typed outlasts a reload, saved or not.
  await file("price.js").tap();
  await expect.poll(() => page.locator("mark").allTextContents()).toEqual(expect.arrayContaining(["21", "floor"]));
  await see("<U+202E>");
  await page.getByText("0.21").tap();
  await box("Comment").fill("Read this from the settings");
  await look("comment");
  await page.reload();
  await button("Edit the comment on line 5").tap();
  await box("Comment").fill("Read the rate from the settings");
  await button("Save comment").tap();
  await button("Comment on line 2").tap();
  await box("Comment").fill("More than the bridge takes. ".repeat(4000));
  await button("Save comment").tap();
  await button("Send 2 comments").tap();
  await see("Not sent, and kept here.");
  await button("Remove the comment on line 2").tap();
  await page.emulateMedia({ colorScheme: "dark" });
  await look("diff-dark");

  // By keyboard, side by side.
  await page.setViewportSize(WIDE.viewport);
  await file("price.js").waitFor();
  const top = async (name) => (await button(name).boundingBox()).y;
  await expect.poll(async () => (await top("Comment on line 5")) - (await top("Comment on removed line 5"))).toBe(0);
  await button("Comment on line 2").focus();
  await keys("ArrowDown", "ArrowDown", "ArrowDown", "ArrowLeft", "Enter");
  await page.keyboard.type("This was right for Spain");
  await keys("Tab", "Enter");
  await expect.poll(() => page.evaluate(() => document.activeElement.ariaLabel)).toBe("Comment on removed line 5");
  await page.emulateMedia({ colorScheme: "light" });
  await look("wide");
  await button("Commit").tap();
  await look("wide-commit");
  await page.setViewportSize({ width: 390, height: 844 });
  await file("price.js").waitFor({ state: "detached" });
  await button("Show all comments").tap();
  await look("comments");
  await button("Send 2 comments").tap();
  await see("Sent 2 comments");
  await expect.poll(() => agent.received).toHaveLength(1);
  expect(agent.received[0]).toContain("src/price.js, line 5:\n> const tax = 0.21;\n\nRead the rate from the settings");
  expect(agent.received[0]).toContain("src/price.js, removed line 5:\n> const tax = 0.2;\n\nThis was right for Spain");
  await agent.stop("Reading.");
  await turn("Go on", () => write("src/price.js", price("settings.rate", "Math.round(cents)")));
  await see("settings.rate");

  await button("Revert hunk 2").tap();
  await see("will lose 1 added line and get back 1 removed line");
  await look("revert");
  await button("Revert").tap();
  await button("Revert hunk 2").waitFor({ state: "detached" });
  expect(readFileSync(path("src/price.js"), "utf8")).toBe(price("settings.rate", "Math.floor(cents)"));

  // A long diff comes in pages, is drawn only near the screen, and holds still when the file changes.
  await button("Next file").tap();
  await scrollTo(page, "Diff of src/rates.js", "rate3000");
  expect(await page.getByRole("button", { name: /^Comment on/ }).count()).toBeLessThan(250);
  await frames(page, 10);
  const before = await top("Comment on line 3000");
  await turn("Add a note", () => write("src/rates.js", `// Rates\n${readFileSync(path("src/rates.js"), "utf8")}`));
  await button("Show the newer changes").waitFor();
  expect(await top("Comment on line 3000")).toBe(before);
  await look("newer");
  await button("Show the newer changes").tap();
  await button("Comment on line 3001").waitFor();
  await button("Revert file").tap();
  await button("Revert").tap();
  await see("No changes in this file");
  expect(existsSync(path("src/rates.js"))).toBe(false);
  await button("Undo the revert").tap();
  await button("Undo 1 file").tap();
  await expect.poll(() => existsSync(path("src/rates.js"))).toBe(true);

  await open({ screen: "review", session });
  await page.getByRole("radio", { name: "Uncommitted" }).tap();
  await button("Commit").tap();
  await box("Commit message").fill("Read the tax rate from the settings");
  await page.getByRole("switch", { name: "All files" }).tap();
  await page.getByRole("checkbox", { name: "src/price.js" }).tap();
  writeFileSync(path(".git/hooks/pre-commit"), "#!/bin/sh\necho 'lint: 1 problem'; exit 1\n", { mode: 0o755 });
  await button("Commit 1 file").tap();
  await see("lint: 1 problem");
  await look("commit");
  rmSync(path(".git/hooks/pre-commit"));
  await button("Commit 1 file").tap();
  await see(/^Committed \w{7}/);
  expect(git("show", "--name-only", "--format=%s")).toBe("Read the tax rate from the settings\n\nsrc/price.js");
  await file("price.js").waitFor({ state: "detached" });
  await button("Push").tap();
  await see("Pushed main to origin.");
  expect(git("-C", remote, "rev-parse", "main")).toBe(git("rev-parse", "HEAD"));
  await button("Commit").tap();
  await box("Commit message").fill("The rest");
  await button(/^Commit \d files/).tap();
  await see("Everything is committed");
  await look("empty");

  // A worktree, on a bridge that finds a stand-in for gh. Meanwhile the app is offline, and keeps what it has.
  await computer.compa("stop");
  await see("No link to");
  await look("offline");
  write("bin/gh", "#!/bin/sh\ncat ~/address\n", computer.home);
  execFileSync("chmod", ["+x", join(computer.home, "bin/gh")]);
  computer.env.PATH = `${join(computer.home, "bin")}:${computer.env.PATH}`;
  await computer.startBridge();
  const task = await computer.json("run", "--worktree", "--command", `${process.execPath} ${AGENT}`, "Add a banner");
  const driven = async () => (await computer.json("sessions")).find(({ id }) => id === task.id);
  await expect.poll(async () => (await driven()).state).toBe("done");
  const { workspace } = await driven();
  git("-C", workspace, "clean", "--force");
  write("banner.js", "banner();\n", workspace);
  await open({ screen: "worktrees" });
  await see("1 uncommitted file");
  await look("worktrees");
  await button("Review").tap();
  await button("Commit").tap();
  await box("Commit message").fill("Add a banner");
  await button("Commit 1 file").tap();
  await see("1 commit to push");
  const link = page.getByRole("link", { name: "View the pull request" });
  for (const scheme of ["http", "https"]) {
    write("address", `${scheme}://git.test/shop/pull/7\n`, computer.home);
    await button("Pull request").tap();
    await button("Open pull request").tap();
    await see(`${scheme}://git.test/shop/pull/7`);
    expect(await link.count()).toBe(scheme === "https" ? 1 : 0);
  }
  await look("shipped");
  await context.route("https://git.test/**", (route) => route.fulfill({ body: "" }));
  const [opened] = await Promise.all([context.waitForEvent("page"), link.tap()]);
  await opened.waitForURL("https://git.test/shop/pull/7");
  await opened.close();
  await button("Merge").tap();
  await button("Merge now").tap();
  await see("Merged 1 commit into main.");
  expect(existsSync(path("banner.js"))).toBe(true);
  write("idea.txt", "idea\n", workspace);
  await button("Discard").tap();
  await page.getByRole("group", { name: "1 untracked file" }).getByText("idea.txt").waitFor();
  write("later.txt", "later\n", workspace);
  await button("Discard and lose this work").tap();
  await page.getByRole("group", { name: "2 untracked files" }).getByText("later.txt").waitFor();
  await look("discard");
  await button("Discard and lose this work").tap();
  await see("Discarded");
  expect(existsSync(workspace)).toBe(false);

  await page.evaluate(() => localStorage.clear());
  await page.goto("about:blank");
  await page.goto((await computer.json("pair", "--scope", "answer")).url);
  await see("Connected");
  await open({ screen: "review", session });
  await see("gives one-time answers only, so it cannot review changes");
});
