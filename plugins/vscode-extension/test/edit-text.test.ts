import { expect, test } from "vitest";
import { documentName, editSide } from "../src/edit-text.ts";

test("a change of indentation shows in a diff that ignores white space", () => {
  const lines = [" if admin:", "-    wipe()", "-    log(1)", "+wipe()", "+    log(2)"];
  const edit = { path: "a.py", otherPaths: [], notes: [], hunks: [{ lines }] };
  const request = { agentLabel: "Agent", subagent: "", workspace: "/shop", title: "Edit" };
  expect(editSide(request, edit, "-")).toContain("if admin:\n····wipe()\n    log(1)\n");
  expect(editSide(request, edit, "+")).toContain("if admin:\nwipe()\n    log(2)\n");
});

test("only source code opens under its own file type", () => {
  const names = ["a.tsx", "a.md", "a.ipynb", "a.png"].map((path) => documentName({ path }));
  expect(names).toEqual(["a.tsx", "a.md.txt", "a.ipynb.txt", "a.png.txt"]);
});
