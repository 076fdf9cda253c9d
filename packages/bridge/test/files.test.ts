import { execFileSync } from "node:child_process";
import {
  appendFileSync,
  chmodSync,
  constants,
  lstatSync,
  readdirSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { open } from "node:fs/promises";
import { inFormOf } from "@compa/local/files/file-form";
import { EntryKind, FileKind } from "@compa/proto/workspace";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { PAGE_BYTES } from "../src/workspace/read.ts";
import { outcome, workspaceRig } from "./workspace-rig.ts";

const PNG = Buffer.from("89504e470d0a1a0a0000", "hex");

test("a folder lists folders first, marks what cannot be opened, and is cut short if huge", async () => {
  const { at, call, write } = await workspaceRig({ f10: "", f2: "", "z/a": "", "new\nline": "", ".git/HEAD": "" });
  symlinkSync("z", at("inner"));
  symlinkSync("..", at("outer"));
  execFileSync("mkfifo", [at("pipe")]);
  const { entries } = await call("listFolder");
  expect(entries.map(({ name, kind, link }) => `${name} ${EntryKind[kind]}${link ? " link" : ""}`)).toEqual([
    ...["inner FOLDER link", "z FOLDER", "f2 FILE", "f10 FILE", "new\nline FILE", "outer OTHER link", "pipe OTHER"],
  ]);
  for (const name of ["readFile", "writeFile"]) {
    expect(await outcome(call(name, { path: "pipe" }))).toBe("FailedPrecondition");
  }
  expect(await outcome(call("listFolder", { path: "pipe" }))).toBe("NotFound");
  write({ "many/0": "" });
  for (let number = 1; number <= 5000; number++) writeFileSync(at(`many/${number}`), "");
  expect(await call("listFolder", { path: "many" })).toMatchObject({ more: true, entries: { length: 5000 } });
});

test("pictures are told by their bytes, SVG is text, and a large file comes whole in pages", async () => {
  const text = `a${"😀é\n".repeat(80_000)}`;
  const { at, call, write } = await workspaceRig({
    "a.txt": PNG,
    "b.png": "<svg onload='alert(1)'/>",
    "c.bin": "a\0b",
    utf8: `abc${text}`,
    utf16: Buffer.from(`\ufeffa${text}`, "utf16le"),
  });
  const read = (path, more) => call("readFile", { path, ...more });
  expect(await read("a.txt")).toMatchObject({
    kind: FileKind.PICTURE,
    mediaType: "image/png",
    picture: { length: 10 },
  });
  expect(await read("b.png")).toMatchObject({ kind: FileKind.TEXT, mediaType: "", cannotEdit: "" });
  expect(await read("c.bin")).toMatchObject({ kind: FileKind.BINARY, size: 3, text: "" });
  for (const [path, whole] of [
    ["utf8", `abc${text}`],
    ["utf16", `a${text}`],
  ]) {
    const first = await read(path);
    expect(first.nextOffset).toBeLessThan(PAGE_BYTES);
    const second = await read(path, { offset: first.nextOffset, version: first.version });
    expect([first.text + second.text === whole, second.nextOffset]).toEqual([true, 0]);
    expect(first.cannotEdit).toContain("larger");
  }
  const { nextOffset: offset, version } = await read("utf8");
  appendFileSync(at("utf8"), "more");
  expect((await read("utf8", { offset, version })).text.slice(-4)).toBe("more");
  write({ utf8: `other${text}` });
  expect(await outcome(read("utf8", { offset, version }))).toBe("Aborted");
});

test("a quick edit keeps the BOM, line endings, final newline, mode and link, and can be repeated", async () => {
  const { at, workspace, call, read } = await workspaceRig({ "run.sh": "\ufeffone\r\ntwo\r\n" });
  chmodSync(at("run.sh"), 0o750);
  symlinkSync("run.sh", at("link"));
  const { text, version } = await call("readFile", { path: "link" });
  expect(text).toBe("one\r\ntwo\r\n");
  const save = () => call("writeFile", { path: "link", version, text: "one\n2\nthree" });
  const saved = await save();
  expect(await save()).toEqual(saved);
  expect(String(read("run.sh"))).toBe("\ufeffone\r\n2\r\nthree\r\n");
  expect([statSync(at("run.sh")).mode & 0o777, lstatSync(at("link")).isSymbolicLink()]).toEqual([0o750, true]);
  expect(readdirSync(workspace)).toEqual(["link", "run.sh"]);
  expect((await call("readFile", { path: "link" })).version).toBe(saved.version);
});

test("an edit is refused, and nothing changes, if the file changed meanwhile or saving would damage it", async () => {
  const files = {
    a: "old\n",
    latin: Buffer.from("caf\xe9\n", "latin1"),
    utf16: Buffer.from("\ufeffhi", "utf16le"),
    locked: "x",
  };
  const { at, workspace, call, read, write } = await workspaceRig(files);
  chmodSync(at("locked"), 0o444);
  for (const path of ["latin", "utf16", "locked"]) {
    const { version, cannotEdit } = await call("readFile", { path });
    await expect(call("writeFile", { path, version, text: "new" })).rejects.toMatchObject({ rawMessage: cannotEdit });
    expect(read(path)).toEqual(Buffer.from(files[path]));
  }
  const { version } = await call("readFile", { path: "a" });
  const save = (text) => outcome(call("writeFile", { path: "a", version, text }));
  expect([await save("é".repeat(PAGE_BYTES / 2)), await save("\0")]).toEqual(["InvalidArgument", "InvalidArgument"]);
  write({ a: "new\n" });
  expect([await save("mine\n"), String(read("a"))]).toEqual(["Aborted", "new\n"]);

  write({ a: "old\n" });
  const texts = ["1\n", "2\n", "3\n", "4\n"];
  const outcomes = await Promise.all(texts.map(save));
  expect(outcomes.toSorted()).toEqual(["Aborted", "Aborted", "Aborted", "ok"]);
  expect(String(read("a"))).toBe(texts[outcomes.indexOf("ok")]);
  expect(readdirSync(workspace)).toHaveLength(4);
});

test("in a file with any mix of line endings, an edit changes only the line that was edited", () => {
  const endings = fc.array(fc.constantFrom("\n", "\r\n", "\r"), { minLength: 1 });
  const property = fc.property(
    fc.constantFrom("", "\ufeff"),
    endings,
    fc.boolean(),
    fc.nat(),
    (mark, ends, open, n) => {
      const body = ends.map((ending, index) => `line ${index}.${ending}`).join("") + (open ? "last" : "");
      const typed = body.replace(/\r\n?/g, "\n");
      const edit = (text) => text.replace(`line ${n % ends.length}.`, "edited");
      expect(inFormOf(mark + body, typed)).toBe(mark + body);
      expect(inFormOf(mark + body, edit(typed))).toBe(mark + edit(body));
      expect(inFormOf(mark + body, `new\n${typed}`).endsWith(body)).toBe(true);
    },
  );
  fc.assert(property, { seed: 30 });
  const text = fc.string({ unit: fc.constantFrom("a", "b", "\n", "\r") });
  const holdsTyped = fc.property(text, text, (old, typed) => {
    const once = inFormOf(old, `${typed}\n`);
    expect(once.replace(/\r\n?/g, "\n")).toBe(`${typed}\n`.replace(/\r\n?/g, "\n"));
    expect(inFormOf(once, `${typed}\n`)).toBe(once);
  });
  fc.assert(holdsTyped, { seed: 30, numRuns: 300 });
});

test("a search takes its query as a pattern, skips what git ignores, and does not read the user's rg settings", async () => {
  const { at, call, write } = await workspaceRig({
    "-a:1\nb": "  rm --pre=touch $(x)\r\n",
    ".env.example": `${"x".repeat(900)} Price ${"y".repeat(900)}\n`,
    "src/price.ts": "one\nprice(price)\n",
    "late.bin": `price\n${"filler\n".repeat(30_000)}\0`,
    "dist/price.js": "price\n",
    ".gitignore": "dist\n",
    rgrc: "--glob=!src\n",
  });
  vi.stubEnv("RIPGREP_CONFIG_PATH", at("rgrc"));
  onTestFinished(() => vi.unstubAllEnvs());
  const search = async (query, more) => (await call("searchFiles", { query, ...more })).hits;
  expect(await search("--pre=touch $(x)")).toMatchObject([
    { path: "-a:1\nb", line: 1, pieces: ["rm ", "--pre=touch $(x)", ""] },
  ]);
  const hits = await search("price");
  expect(hits.map(({ path }) => path)).toEqual([".env.example", "late.bin", "src/price.ts"]);
  expect(hits[0].pieces.join("|")).toMatch(/^…x{39} \|Price\| y{100,240}…$/);
  expect(hits[2]).toMatchObject({ line: 2, pieces: ["", "price", "(", "price", ")"] });
  expect(await search("Price")).toHaveLength(1);
  expect(await search("\\(x\\)$", { regex: true })).toHaveLength(1);
  for (const query of ["(", "a\\nb", "\\w{99}{99}{99}", "a\nb", ""]) {
    expect(await outcome(search(query, { regex: true })), query).toBe("InvalidArgument");
  }
  expect(await call("searchFiles", { query: "filler" })).toMatchObject({ more: true, hits: { length: 100 } });
  expect(await search("filler", { limit: 1e6 })).toHaveLength(2000);

  write({ "src/ui/price-list.tsx": "", "price/index.ts": "", "docs/Cafe\u0301.md": "" });
  const find = async (query) => (await call("findFiles", { query })).paths;
  expect(await find("price")).toEqual(["src/price.ts", "src/ui/price-list.tsx", "price/index.ts"]);
  expect([await find("ui prls"), await find("café"), await find("--help")]).toEqual([
    ["src/ui/price-list.tsx"],
    ["docs/Cafe\u0301.md"],
    [],
  ]);
});

test("a search that its caller cancels ends ripgrep", async () => {
  const { at, call } = await workspaceRig();
  // ripgrep waits on this for as long as someone may still write to it.
  execFileSync("mkfifo", [at(".ignore")]);
  const leaving = new AbortController();
  const searching = outcome(call("searchFiles", { query: "a" }, leaving.signal));
  const pipe = await vi.waitFor(() => open(at(".ignore"), constants.O_WRONLY | constants.O_NONBLOCK), 10_000);
  onTestFinished(() => pipe.close());
  leaving.abort();
  expect(await searching).toBe("Canceled");
  await expect.poll(() => pipe.write("#").catch(({ code }) => code), { timeout: 10_000 }).toBe("EPIPE");
});
