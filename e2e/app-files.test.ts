import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FIND_VIOLATIONS } from "../apps/mobile-expo/test/axe.ts";
import { writeFiles } from "../packages/local/test/write-files.ts";
import { newScene } from "./app-scene.ts";

const PRICE = `// Prices are in cents.
export const tax = 0.2;

export function total(items: { price: number }[]): number {
  const net = items.reduce((sum, { price }) => sum + price, 0);
  return Math.round(net * (1 + tax));
}
`;
const saved = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;

test("a phone browses, searches and edits files, and keeps its text through a change at the desk and a lost link", async () => {
  const { page, computer, bridge, button, see, screenshot } = await newScene({ reducedMotion: "reduce" });
  const { workspace } = computer;
  const write = (name, text) => writeFiles(workspace, { [name]: text });
  const onDisk = () => readFileSync(join(workspace, "src/price.ts"), "utf8");
  const item = (name) => page.getByRole("treeitem", { name, exact: true });
  const box = (name) => page.getByRole("textbox", { name });
  const marked = page.locator('[aria-current="location"]');
  const open = (query) => page.goto(new URL(`/?${new URLSearchParams({ workspace, ...query })}`, page.url()).href);
  async function look(name) {
    await screenshot(`files-${name}`);
    expect(await page.evaluate(FIND_VIOLATIONS), name).toEqual([]);
  }
  write("src/price.ts", saved(PRICE));
  write("README.md", "# Shop\n\nThe total includes tax.\n");
  write("logo.svg", '<svg xmlns="http://www.w3.org/2000/svg" onload="document.title=`ran`"/>');
  write("server.log", Array.from({ length: 100_000 }, (_, line) => `request ${line + 1} ok\n`).join(""));
  for (let number = 0; number < 600; number++) write(`tests/case-${number}.txt`, "");
  copyFileSync(join(import.meta.dirname, "../dist/web/apple-touch-icon.png"), join(workspace, "icon.png"));

  await open({ screen: "files" });
  await see("That folder is out of reach");
  await computer.json("roots", "add", workspace);
  await button("Try again").tap();
  await item("src").tap();
  await item("price.ts").waitFor();
  await look("tree");

  await item("price.ts").tap();
  await page
    .locator("span", { hasText: /^export$/ })
    .first()
    .waitFor();
  await look("text");
  await button("Edit").tap();
  const mine = PRICE.replace("0.2", "0.25");
  await box("The file's text").fill(mine);
  await button("Back").tap();
  await item("price.ts").tap();
  await box("The file's text").waitFor();
  bridge.child.kill();
  await see("No link to");
  expect(await button("Save").isDisabled()).toBe(true);
  await computer.startBridge();
  await button("Save").tap();
  await see("Saved");
  expect(onDisk()).toBe(saved(mine));

  await see("0.25");
  await button("Edit").tap();
  await box("The file's text").fill(`${mine}// Mine\n`);
  write("src/price.ts", saved(`${mine}// Theirs\n`));
  await button("Save").tap();
  await see("has changed on the computer");
  expect([await box("The file's text").inputValue(), onDisk()]).toEqual([
    `${mine}// Mine\n`,
    saved(`${mine}// Theirs\n`),
  ]);
  await look("conflict");
  await button("Show the computer's version").tap();
  await see("// Theirs");
  await button("Save mine over it").tap();
  await see("Saved");
  expect(onDisk()).toBe(saved(`${mine}// Mine\n`));

  await button("Back").tap();
  await item("icon.png").tap();
  await expect
    .poll(() => page.getByRole("img", { name: "icon.png" }).evaluate((image) => image.naturalWidth))
    .toBe(180);
  await look("picture");
  await button("Back").tap();
  await item("logo.svg").tap();
  await see("onload");
  expect(await page.title()).not.toBe("ran");

  await page.emulateMedia({ colorScheme: "dark" });
  await button("Back").tap();
  await box("Search in files").fill("tax");
  await see("3 lines in 2 files");
  await look("search");
  await page.getByRole("option", { name: "Math.round" }).tap();
  await expect.poll(() => marked.textContent()).toContain("Math.round");
  await button("Edit").tap();
  await box("The file's text").pressSequentially("//");
  await page.keyboard.press("Control+s");
  await expect.poll(onDisk).toContain("\r\n//  return Math.round");

  await open({ screen: "files" });
  await page.getByRole("tree").focus();
  for (const key of ["t", "ArrowRight"]) await page.keyboard.press(key);
  await item("case-0.txt").waitFor();
  expect(await page.getByRole("treeitem").count()).toBeLessThan(150);
  for (const key of ["End", "Enter"]) await page.keyboard.press(key);
  await button("Go to line").press("Enter");
  await box("Line number").pressSequentially("90000\n");
  await expect.poll(() => marked.textContent()).toBe("90000request 90000 ok");
  await expect.poll(async () => Math.abs((await marked.boundingBox()).y - 480)).toBeLessThan(150);
  expect(await page.getByText(/^request \d+ ok$/).count()).toBeLessThan(800);
  await look("large");
});
