import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { followRelaySetting } from "../src/relay-setting.ts";

const settings = vi.hoisted(() => ({ connection: "cloud", relayUrl: "https://relay.example" }));
vi.mock("vscode", () => ({ workspace: { getConfiguration: () => ({ get: (name) => settings[name] }) } }));
vi.mock("@compa/cli/relay-status", () => ({ relayStatus: async () => undefined }));

function newComputer() {
  const fsPath = mkdtempSync(join(tmpdir(), "compa-"));
  onTestFinished(() => rmSync(fsPath, { recursive: true }));
  const remote = { setRelay: vi.fn(async () => ({})), clearRelay: vi.fn() };
  const extension = { globalStorageUri: { fsPath }, secrets: { get: async () => "token" } };
  return { ...remote, follow: () => followRelaySetting(extension, { remote }) };
}

test("each computer that an editor reaches follows its own relay setting, once", async () => {
  const [laptop, server, container] = [newComputer(), newComputer(), newComputer()];
  for (const computer of [laptop, server, laptop]) await computer.follow();
  settings.connection = "local";
  await container.follow();
  expect(laptop.setRelay).toHaveBeenCalledOnce();
  expect(server.setRelay).toHaveBeenCalledOnce();
  expect(container.clearRelay).not.toHaveBeenCalled();
});
