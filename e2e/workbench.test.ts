import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { WIDE } from "./app-scene.ts";
import { COMMENT, FIRST_EDIT, newShop, SECOND_EDIT, TASK } from "./shop-scene.ts";
import { pairedPhone } from "./support/phone.ts";
import { timelineShows } from "./support/session-screen.ts";

const MESSAGE = "Take discounts off before tax";

async function scene(options) {
  const shop = await newShop([FIRST_EDIT, { text: "Codes now work." }, SECOND_EDIT, { text: "It is rounded now." }]);
  const { computer, git, model, remote } = shop;
  await computer.startBridge();
  await computer.compa("roots", "add", computer.workspace);
  const phone = await pairedPhone(computer, options);
  const { page } = phone;
  // The agent is slow to start on a busy machine.
  page.setDefaultTimeout(60_000);
  onTestFinished(async ({ task }) => {
    if (task.result?.state === "fail") await phone.screenshot(`workbench-failed-${page.viewportSize().width}`);
    expect(phone.problems).toEqual([]);
  });
  return {
    ...phone,
    box: (name) => page.getByRole("textbox", { name, exact: true }),
    diffShows: (text) => page.getByRole("region", { name: "Diff of src/cart.ts" }).getByText(text).first().waitFor(),
    shipped: (text) => page.getByRole("status", { name: "Shipping" }).getByText(text).waitFor(),
    /** The remote has the work on a branch of its own, and the person's own files were never touched. */
    async expectPushed() {
      const [{ workspace }] = await computer.json("sessions");
      const branch = git("-C", workspace, "branch", "--show-current");
      expect(branch).toMatch(/discount/);
      expect(git("-C", remote, "log", "--format=%s", branch)).toBe(`${MESSAGE}\nAdd the cart`);
      expect(git("-C", remote, "show", `${branch}:src/cart.ts`)).toContain(SECOND_EDIT.input.new_string);
      expect(readFileSync(join(computer.workspace, "src/cart.ts"), "utf8")).not.toContain("discount");
      expect(model.heard()).toMatch(new RegExp(`src/cart.ts[^"]*19[^"]*${COMMENT}`));
    },
  };
}

test("a task goes from the phone to a pushed commit: a worktree, an edit, a comment and a second edit", async () => {
  const phone = await scene({});
  const { page, button, box, diffShows, shipped } = phone;
  const scripts = [];
  page.on("request", (request) => scripts.push(request.url()));
  await page.reload();
  const allow = async (text) => {
    await button("Review the request").tap();
    await page.getByRole("article").getByText(text).first().waitFor();
    await button("Allow").tap();
  };

  await button("New task").tap();
  await page.getByRole("button", { name: /^Browse shop/ }).tap();
  await button("Use this folder").tap();
  await page.getByRole("switch", { name: "Own worktree" }).tap();
  await box("Task").fill(TASK);
  await button("Send").tap();
  await allow("discount(code)");
  await timelineShows(phone, "Codes now work.");

  await button("Review changes").tap();
  await page.getByRole("option", { name: /^cart.ts/ }).tap();
  await button("Comment on line 19").tap();
  await box("Comment").fill(COMMENT);
  await button("Save comment").tap();
  await button("Send 1 comment").tap();
  await allow("Math.round");
  await diffShows("round");
  await button("Back").tap();
  await button("Commit").tap();
  await box("Commit message").fill(MESSAGE);
  await button("Commit 1 file").tap();
  await button("Push").tap();
  await shipped(/^Pushed/);
  await phone.expectPushed();

  await page.setViewportSize({ width: 844, height: 390 });
  await button("Back").tap({ trial: true });
  expect(scripts.filter((url) => /\/index-.*\.js/.test(url))).toHaveLength(1);
  expect(scripts.filter((url) => /\/desk-/.test(url))).toEqual([]);
});

test("the same task at 1440x900, by keyboard alone", async () => {
  const desk = await scene(WIDE);
  const { page, button, box, diffShows, shipped } = desk;
  const { keyboard } = page;
  const hasFocus = (target) => target.evaluate((element) => element === document.activeElement);
  const focusIsOn = (target) => expect.poll(() => hasFocus(target)).toBe(true);
  /** Presses a key until the focus is on the target, which must be near. */
  async function reach(target, key = "Tab") {
    await expect.poll(() => target.isEnabled()).toBe(true);
    for (let presses = 0; !(await hasFocus(target)); presses++) {
      expect(presses, `presses of ${key} to ${target}`).toBeLessThan(16);
      await keyboard.press(key);
    }
  }
  const press = (target, key = "Tab") => reach(target, key).then(() => keyboard.press("Enter"));
  async function allow(text, { long = false } = {}) {
    const card = page.getByRole("complementary", { name: "Agent" }).getByRole("article");
    await card.waitFor();
    await keyboard.press("Control+k");
    await keyboard.type("waiting req");
    await keyboard.press("Enter");
    await focusIsOn(card);
    if (long) await press(button("Open to review"));
    await card.getByText(text).first().waitFor();
    await press(button("Allow"));
    await card.waitFor({ state: "detached" });
  }

  await page.getByText("Nothing is waiting").waitFor();
  await keyboard.press("c");
  await focusIsOn(box("Task"));
  await keyboard.type(TASK);
  await press(page.getByRole("button", { name: /^Browse shop/ }), "Shift+Tab");
  await press(button("Use this folder"));
  await press(page.getByRole("switch", { name: "Own worktree" }));
  await press(button("Send"));
  await allow("discount(code)", { long: true });
  await diffShows("discount");
  await timelineShows(desk, "Codes now work.");

  await reach(page.locator("#pane-centre"), "Shift+F6");
  await reach(page.locator('button[aria-label^="Comment on"][tabindex="0"]'));
  await press(button("Comment on line 19"), "ArrowDown");
  await focusIsOn(box("Comment"));
  await keyboard.type(COMMENT);
  await press(button("Save comment"));
  await press(page.locator("#pane-centre").getByRole("button", { name: "Send 1 comment" }));
  await allow("Math.round");
  await diffShows("round");
  await timelineShows(desk, "It is rounded now.");

  await keyboard.type("gd");
  await focusIsOn(page.getByRole("tabpanel", { name: "Changes" }));
  await press(button("Commit"));
  await focusIsOn(box("Commit message"));
  await keyboard.press("Control+a");
  await keyboard.type(MESSAGE);
  await press(button("Commit 1 file"));
  await shipped(/^Committed/);
  await press(button("Push"));
  await shipped(/^Pushed/);
  await desk.expectPushed();
});
