import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { firstLine } from "../support/computer.ts";
import { newEditor } from "./support.ts";

const SECRET = `ghp_${"a1B2".repeat(9)}`;

test("a failed task is told with its secret masked, only the person sets the relay, and the last window stops the bridge", async () => {
  const editor = await newEditor({ settings: { "compa.notifyPhone.failedTasks": true } });
  const { computer } = editor;
  const { token } = await computer.json("relay", "token");
  const port = await firstLine(computer.spawnCompa(["relay", "--port", "0", "--listen", "127.0.0.1"]).child);
  const cloud = { "compa.connection": "cloud", "compa.relayUrl": `http://127.0.0.1:${port}` };
  const task = {
    label: `deploy ${SECRET}`,
    type: "process",
    command: "false",
    group: { kind: "build", isDefault: true },
  };
  mkdirSync(join(computer.workspace, ".vscode"));
  writeFileSync(join(computer.workspace, ".vscode/tasks.json"), JSON.stringify({ version: "2.0.0", tasks: [task] }));
  writeFileSync(join(computer.workspace, ".vscode/settings.json"), JSON.stringify(cloud));
  const window = await editor.open();
  await expect.poll(() => window.status.innerText()).toContain("0 waiting");

  await window.run("Tasks: Run Build Task");
  await expect.poll(() => computer.json("sessions")).toHaveLength(1);
  const [{ id }] = await computer.json("sessions");
  const { stdout } = await computer.compa("sessions", "show", id);
  expect(stdout).toContain("Failed with exit code 1: deploy");
  expect(stdout).not.toContain(SECRET);

  await window.run("Code Compa: Set Relay Token");
  await window.toast("First put the relay's address").waitFor();
  editor.configure(cloud);
  await window.toast("The relay needs a token").waitFor();
  await window.run("Code Compa: Set Relay Token");
  await window.page.getByText("The token for").waitFor();
  await window.type(token);
  await expect.poll(async () => (await computer.json("status")).relay?.state).toBe("connected");

  await window.page.goto("about:blank");
  await expect.poll(async () => (await computer.json("status")).running).toBe(false);
});
