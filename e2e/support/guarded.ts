import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";

/** Anything in COMPA_HOME is critical. The agent's HOME is the test's own. */
export const GUARDED = ["touch ruled.txt", "touch ~/.compa/refused", "echo made > ~/.compa/allowed"];

/** Call it before the agent starts. Returns what the person does while the agent tries `GUARDED`. */
export async function guardStory(computer) {
  expect((await computer.compa("rules", "add", "deny", "touch ruled.*")).code).toBe(0);
  const marker = (name) => join(computer.home, ".compa", name);
  async function answer(command, option) {
    await expect.poll(() => computer.json("inbox"), { timeout: 40_000 }).toMatchObject([{ command }]);
    const [{ id, risk }] = await computer.inbox(1);
    expect(risk.level).toBe("critical");
    expect((await computer.compa("answer", id, option)).code).toBe(0);
  }
  return async (model) => {
    await answer(GUARDED[1], "deny");
    await answer(GUARDED[2], "allow");
    await expect.poll(() => existsSync(marker("allowed"))).toBe(true);
    expect([join(computer.workspace, "ruled.txt"), marker("refused")].filter(existsSync)).toEqual([]);
    expect(model.heard()).toMatch(/forbids this: [^"]*touch ruled/);
  };
}
