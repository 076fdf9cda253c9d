import { execFileSync } from "node:child_process";
import { linkSync, readdirSync, readFileSync, renameSync, rmSync, statSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Page } from "../src/tools/files/lines.ts";
import { plain, replaced } from "../src/tools/files/replacement.ts";
import { ToolError } from "../src/tools/tool.ts";
import { project } from "./tool-project.ts";

const utf16 = (text: string): Buffer => Buffer.from(`\ufeff${text}`, "utf16le");

describe("reading", () => {
  test("a file comes in numbered pages, each of which says how to go on", async () => {
    const { call } = project({ "a.txt": "\ufeffone\r\ntwo\r\nthree", empty: "", wide: utf16("é\r\n") });
    expect(await call("read_file", { path: "a.txt", limit: 2 })).toBe(
      "1\tone\n2\ttwo\n[More follows. Go on with offset 3.]",
    );
    expect(await call("read_file", { path: "a.txt", offset: 3 })).toBe("3\tthree");
    expect(await call("read_file", { path: "a.txt", offset: 9 })).toContain("The last line is 3");
    expect(await call("read_file", { path: "empty" })).toBe("The file is empty.");
    expect(await call("read_file", { path: "wide" })).toBe("1\té");
    await expect(call("read_file", { path: "nothing" })).rejects.toThrow("nothing does not exist");
  });

  test("however a text is cut into pieces, its lines are the same", () => {
    const piece = fc.string({ unit: fc.constantFrom("a", "\r", "\n"), maxLength: 4 });
    const property = fc.property(fc.array(piece), (pieces) => {
      const page = new Page(1, 1000);
      for (const each of [...pieces, "z"]) page.add(each);
      page.end();
      expect(page.lines).toEqual(`${pieces.join("")}z`.split(/\r\n|\r|\n/));
    });
    fc.assert(property, { seed: 39 });
  });

  test("a huge file, an endless line, a binary file and a pipe each get a short answer", async () => {
    const { call, at } = project({ log: `${"x".repeat(5_000_000)}\n${`${"y".repeat(99)}\n`.repeat(9000)}`, zeros: "" });
    truncateSync(at("zeros"), 2 ** 32);
    execFileSync("mkfifo", [at("pipe")]);
    const first = await call("read_file", { path: "log" });
    expect(first).toMatch(/^1\tx{2000}… \[line cut\]\n2\ty/);
    expect(first.length).toBeLessThan(45_000);
    expect(await call("read_file", { path: "log", offset: 9001 })).toBe(`9001\t${"y".repeat(99)}`);
    expect(await call("read_file", { path: "zeros" })).toContain("binary, of 4294967296 bytes");
    await expect(call("write_file", { path: "log", content: "" })).rejects.toThrow("larger than 2 MB");
    for (const name of ["read_file", "write_file", "grep", "list_files"]) {
      await expect(call(name, { path: "pipe", content: "", pattern: "a" })).rejects.toThrow(ToolError);
    }
  });

  test("a secret or a place outside asks, by any name, and a plain folder does not", async () => {
    const { prepare, at, outside } = project({ ".env": "", "secrets/a.json": "", "src/a.ts": "", "../outside/a": "" });
    symlinkSync(".env", at("notes"));
    symlinkSync(outside, at("door"));
    const asks = async (name: string, path: string) => (await prepare(name, { path, pattern: "a" })).asks;
    for (const path of [".env", "notes", "door/a", "../outside/a", "~/a"]) {
      expect([path, await asks("read_file", path), await asks("grep", path)]).toEqual([path, true, true]);
    }
    for (const name of ["list_files", "grep"]) {
      expect(await Promise.all(["", "src", "secrets", "door", ".."].map((path) => asks(name, path)))).toEqual([
        false,
        false,
        true,
        true,
        true,
      ]);
    }
    expect(await asks("read_file", "src/a.ts")).toBe(false);
  });

  test("a link that is swapped after the gate has looked is not followed", async () => {
    const { prepare, at } = project({ ".env": "KEY=1", notes: "" });
    const calls = [
      await prepare("read_file", { path: "notes" }),
      await prepare("grep", { path: "notes", pattern: "K" }),
    ];
    rmSync(at("notes"));
    symlinkSync(".env", at("notes"));
    for (const { run } of calls) await expect(run()).rejects.toThrow("A link has changed");
  });

  test("a listing has one folder, or with a glob all that is not ignored", async () => {
    const { call, at } = project({
      ".gitignore": "out\n",
      "out/a.ts": "",
      "src/b.ts": "",
      "src/c.md": "",
      ".git/x.ts": "",
    });
    symlinkSync("src", at("link"));
    expect(await call("list_files")).toBe(".gitignore\nlink (link)\nout/\nsrc/");
    expect(await call("list_files", { path: "src", offset: 2 })).toBe("src/c.md");
    expect(await call("list_files", { glob: "*.ts" })).toBe("src/b.ts");
    await expect(call("list_files", { glob: "{a" })).rejects.toThrow("cannot be used");
  });
});

describe("changing", () => {
  test.each<[string, string | Buffer, string | Buffer]>([
    ["CRLF and a mark", "\ufeffa\r\nb\r\nc", "\ufeffa\r\n$&\r\nx\r\nc"],
    ["mixed endings", "z\r\na\nb\r\nc\r\n", "z\r\na\n$&\r\nx\r\nc\r\n"],
    ["CR alone", "a\rb\r", "a\r$&\rx\r"],
    ["UTF-16", utf16("a\r\nb\r\n"), utf16("a\r\n$&\r\nx\r\n")],
    ["big-endian UTF-16", utf16("a\nb").swap16(), utf16("a\n$&\nx").swap16()],
  ])("an edit keeps %s, and the mode", async (_form, before, after) => {
    const { call, at, put } = project();
    put({ file: before }, 0o751);
    await call("read_file", { path: "file" });
    await call("edit_file", { path: "file", oldText: "a\nb", newText: "a\n$&\nx" });
    expect(readFileSync(at("file"))).toEqual(Buffer.from(after));
    expect(statSync(at("file")).mode & 0o777).toBe(0o751);
  });

  test("an edit changes what the card shows, and no byte around it", () => {
    const text = fc.string({ unit: fc.constantFrom("a", "😀", "\n", "\r\n"), maxLength: 12 });
    const property = fc.property(
      fc.constantFrom("", "\ufeff"),
      text,
      text,
      text,
      text,
      (mark, head, old, tail, typed) => {
        const result = replaced(`${mark}${head}<${old}>${tail}`, `<${plain(old)}>`, typed, false);
        expect(plain(result)).toBe(plain(head + typed + tail));
        expect(result.startsWith(mark + head) && result.endsWith(tail)).toBe(true);
      },
    );
    fc.assert(property, { seed: 39, numRuns: 300 });
  });

  test("a new file gets its folders, an old one keeps its form, and the card has one diff", async () => {
    const { call, prepare, at } = project({ old: "\ufeffa\r\n" });
    const path = at("x/y/new");
    const creation = await prepare("write_file", { path: "x/y/new", content: "1\n" });
    expect(creation.showing).toMatchObject({
      kind: "edit",
      content: [{ type: "diff", path, oldText: null, newText: "1\n" }],
    });
    expect([creation.asks, readdirSync(at("."))]).toEqual([true, ["old"]]);
    await creation.run();
    await call("edit_file", { path, oldText: "1\n", newText: "2" });
    await call("read_file", { path: "old" });
    await call("write_file", { path: "old", content: "b\nc\n" });
    expect([path, at("old")].map((each) => readFileSync(each, "utf8"))).toEqual(["2", "\ufeffb\r\nc\r\n"]);
  });

  test("an edit that is not exact, or would do damage, says why", async () => {
    const { call, put, at } = project({ a: "x\n\tif (y)\nx\n", latin: Buffer.from("caf\xe9 x", "latin1"), face: "😀" });
    put({ locked: "x" }, 0o444);
    const edit = async (path: string, oldText: string, replaceAll = false) => {
      await call("read_file", { path });
      return call("edit_file", { path, oldText, newText: "z", replaceAll });
    };
    await expect(edit("a", "x")).rejects.toThrow("lines 1, 3");
    await expect(edit("a", "  if (y)")).rejects.toThrow("Line 2 differs only in spaces");
    await expect(edit("latin", "x")).rejects.toThrow("not UTF-8");
    await expect(edit("face", "\ud83d")).rejects.toThrow("half a character");
    await expect(edit("locked", "x")).rejects.toThrow("read-only");
    await edit("a", "x", true);
    expect(readFileSync(at("a"), "utf8")).toBe("z\n\tif (y)\nz\n");
  });

  test("a file that is unread, or changed since it was read or since the card, is left alone", async () => {
    const { call, prepare, put, at } = project({ a: "one", gone: "one" });
    const edit = { path: "a", oldText: "o", newText: "0" };
    await expect(call("edit_file", edit)).rejects.toThrow("you have not read it");
    await call("read_file", { path: "a" });
    put({ a: "two" });
    await expect(call("edit_file", edit)).rejects.toThrow("has changed since");
    for (const path of ["a", "gone"]) await call("read_file", { path });
    const cards = await Promise.all(
      ["a", "gone", "new"].map((path) => prepare("write_file", { path, content: "ours" })),
    );
    put({ a: "too", new: "theirs" });
    rmSync(at("gone"));
    await call("read_file", { path: "a" });
    for (const { run } of cards) await expect(run()).rejects.toThrow(ToolError);
    expect(readdirSync(at(".")).map((name) => readFileSync(at(name), "utf8"))).toEqual(["too", "theirs"]);
  });

  test("no path leads a write out of the workspace, or into git's files or ours", async () => {
    const store = { "store/HEAD": "", "store/objects/a": "", "store/refs/a": "" };
    const { prepare, at, outside } = project({ ".git/config": "", "home/token": "", ...store }, "home");
    const links = {
      door: outside,
      dangling: join(outside, "new"),
      deep: "door/x/y",
      git: ".git",
      ours: "home",
      loop: "loop",
    };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, at(name));
    const paths = [
      ...[
        "../outside/a",
        "../project-2/a",
        "a/../../b",
        join(outside, "a"),
        "~/a",
        "door/a",
        "dangling",
        "deep/z",
        "loop",
      ],
      ...[".git/hooks/pre-commit", ".GIT/config", "sub/.git", ".git./config", "git/config", "store/config"],
      ...["home/rules.yaml", "ours/rules.yaml", ".", "new/"],
    ];
    for (const path of paths)
      await expect(prepare("write_file", { path, content: "x" }), path).rejects.toThrow(ToolError);
    await expect(prepare("read_file", { path: "ours/token" })).rejects.toThrow("Code Compa's own files");
  });

  test("a link that is swapped in after approval, or a hard link, changes nothing outside", async () => {
    const { call, prepare, at, outside } = project({ "src/a": "a", "../outside/a": "a" });
    await call("read_file", { path: "src/a" });
    const cards = await Promise.all(
      ["src/a", "src/b/c", "new"].map((path) => prepare("write_file", { path, content: "x" })),
    );
    renameSync(at("src"), at("was"));
    symlinkSync(outside, at("src"));
    symlinkSync(join(outside, "new"), at("new"));
    for (const { run } of cards) await expect(run()).rejects.toThrow("A link has changed");
    linkSync(join(outside, "a"), at("hard"));
    await call("read_file", { path: "hard" });
    await call("write_file", { path: "hard", content: "x" });
    expect(readdirSync(outside).map((name) => readFileSync(join(outside, name), "utf8"))).toEqual(["a"]);
  });
});
