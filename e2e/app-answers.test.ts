import { expect, test } from "vitest";
import { newScene, scrollTo, WIDE } from "./app-scene.ts";
import { setPhoneReachable } from "./support/network.ts";

const question = (text, labels, multiSelect = false) => ({
  question: text,
  header: "Setup",
  multiSelect,
  options: labels.map((label) => ({ label, description: `About ${label}` })),
});

const QUESTIONS = [
  question("Which database?", ["SQLite", "Postgres"]),
  question("Which checks?", ["Lint", "Types", "Tests"], true),
  question("Which region?", ["Europe", "Asia"]),
];

test("S5: three questions take ticks and text, and go only with Submit, which stays above the keyboard", async () => {
  const { page, button, hook, computer } = await newScene();
  const decision = hook("ask-user-question", { tool_input: { questions: QUESTIONS } });
  await button("Open to answer").tap();
  await page.getByRole("radio", { name: "Postgres" }).tap();
  for (const name of ["Lint", "Tests"]) await page.getByRole("checkbox", { name }).tap();
  expect(await page.getByRole("checkbox", { checked: true }).count()).toBe(2);
  expect(await button("Submit").isDisabled()).toBe(true);
  await page.getByRole("radio", { name: "Europe" }).tap();
  await page.setViewportSize({ width: 390, height: 440 });
  await page.getByRole("textbox", { name: "Which checks?" }).fill("And the slow ones at night.");
  const { y, height } = await button("Submit").boundingBox();
  expect(y + height).toBeLessThanOrEqual(440);
  expect(await computer.json("inbox")).toHaveLength(1);
  await button("Submit").tap();
  expect((await decision).updatedInput.answers).toEqual({
    "Which database?": "Postgres",
    "Which checks?": expect.stringMatching(/Lint.*Tests.*And the slow ones at night\./s),
    "Which region?": "Europe",
  });
});

test("S6: a long plan is shown whole and sent back with notes, and the next is approved in the chosen mode", async () => {
  const { page, button, hook, see } = await newScene();
  const steps = Array.from({ length: 300 }, (_, index) => `${index + 1}. Step number ${index + 1}`);
  const first = hook("exit-plan-mode", { tool_input: { plan: `# Big plan\n\n${steps.join("\n")}` } });
  await button("Open to review").tap();
  await scrollTo(page, "The request in full", "Step number 300");
  await page.getByRole("textbox", { name: "Note for the agent" }).fill("Fewer steps, please.");
  await button("Send back").tap();
  expect(await first).toMatchObject({ behavior: "deny", message: expect.stringContaining("Fewer steps, please.") });

  await see("Nothing is waiting");
  const second = hook("exit-plan-mode");
  await button("Open to review").tap();
  await button("More options").tap();
  await page.getByRole("region", { name: "Other answers" }).getByRole("button").first().tap();
  expect(await second).toMatchObject({ behavior: "allow", updatedPermissions: [{ mode: "acceptEdits" }] });
});

test("S26: Enter sends nothing from any field, during composition or after it", async () => {
  const { page, context, hook, computer, button } = await newScene(WIDE);
  const session = await context.newCDPSession(page);
  const cards = [
    ["bash", {}, "Deny"],
    ["exit-plan-mode", {}, "Send back"],
    ["ask-user-question", { tool_input: { questions: QUESTIONS.slice(0, 1) } }, "Submit"],
  ];
  for (const [name, changes, send] of cards) {
    const decision = hook(name, changes);
    await button(send).waitFor();
    await page.getByRole("textbox").click();
    await session.send("Input.imeSetComposition", { text: "にほんご", selectionStart: 4, selectionEnd: 4 });
    await session.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229 });
    await session.send("Input.insertText", { text: "日本語" });
    // Safari reports the same Enter after the composition has ended.
    await page.keyboard.press("Enter");
    expect(await computer.json("inbox")).toHaveLength(1);
    await page.keyboard.type("ok");
    await button(send).click();
    expect(JSON.stringify(await decision)).toContain("日本語\\nok");
  }
});

test("a card settled elsewhere stays in place, and the one that then moves there ignores taps at first", async () => {
  const { page, ask, card, computer, button } = await newScene();
  const allow = (text) => card(text).getByRole("button", { name: "Allow", exact: true });
  const first = await ask("echo first");
  const place = await allow("echo first").boundingBox();
  expect(place.height).toBeGreaterThanOrEqual(48);
  expect(place.y).toBeGreaterThan(844 * 0.8);
  await ask("echo second");
  const above = await allow("echo second").boundingBox();
  expect(await allow("echo first").boundingBox()).toEqual(place);

  const stateOnArrival = page.evaluate(
    ({ x, y }) =>
      new Promise((resolve) => {
        new MutationObserver(() => {
          if (document.body.textContent.includes("echo first")) return;
          resolve(document.elementFromPoint(x + 20, y + 20).closest("button").disabled);
        }).observe(document.body, { childList: true, subtree: true });
      }),
    place,
  );
  await computer.compa("answer", first.id, "allow");
  await card("echo first").getByText("Allowed by the command line").waitFor();
  expect(await allow("echo second").boundingBox()).toEqual(above);
  expect(await stateOnArrival).toBe(true);

  await button("Open").tap();
  await button("Back").waitFor();
  expect(Math.abs((await button("Allow").boundingBox()).y - place.y)).toBeLessThanOrEqual(1);
});

test("S3: a late tap is told who answered, and what was typed is kept", async () => {
  const { page, ask, computer, button } = await newScene();
  const { id, settled } = await ask("rm -r build");
  await button("Open").tap();
  await page.getByRole("textbox").fill("Keep the build");
  await button("Deny").tap({ trial: true });
  setPhoneReachable(false);
  try {
    await computer.compa("answer", id, "allow");
    await button("Deny").tap();
  } finally {
    setPhoneReachable(true);
  }
  expect(await page.getByRole("alert").textContent()).toMatch(/Too late.*Allowed by the command line/);
  expect((await settled).answer.optionId).toBe("allow");
  await page.getByText("Your note, not sent: Keep the build").waitFor();
});

test("offline, the app says so and keeps the note, which goes once the bridge is back", async () => {
  const { page, hook, computer, bridge, button, see } = await newScene();
  const decision = hook("bash-subagent");
  await see("general-purpose subagent");
  await button("Open").tap();
  await page.getByRole("textbox").fill("Use the script");
  bridge.child.kill("SIGKILL");
  await see("No link to the computer");
  expect(await button("Deny").isDisabled()).toBe(true);
  await computer.startBridge();
  await button("Deny").tap();
  expect((await decision).message).toContain("Use the script");
});

test("a lasting option shows what it grants, and only scope drive can choose it", async () => {
  const { page, hook, computer, button, see } = await newScene({}, ["--scope", "answer"]);
  const decision = hook("bash-rule");
  const lasting = button("Always allow");
  const openOptions = async () => {
    await button("Open").tap();
    await button("More options").tap();
    await button("Allow").tap({ trial: true });
  };
  await openOptions();
  await see("one-time answers only");
  expect(await lasting.isDisabled()).toBe(true);

  await page.goto((await computer.json("pair", "--scope", "watch")).url);
  await see("watch only, so it cannot answer");
  expect(await button("Allow").count()).toBe(0);

  await page.goto((await computer.json("pair")).url);
  await button("Allow").waitFor();
  await openOptions();
  await see("Adds the rule: Allow npm run build");
  await lasting.tap();
  expect((await decision).behavior).toBe("allow");
  expect((await computer.compa("rules")).stdout).toContain("npm run build");
});
