import { cpSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openSqlite } from "@compa/local/sqlite";
import { expect, onTestFinished, test, vi } from "vitest";
import { Index } from "../src/tools/search/index.ts";
import { outlineOf } from "../src/tools/search/outline.ts";
import type { Site } from "../src/tools/tool.ts";
import { project, toolsAt } from "./tool-project.ts";

const SOURCES = {
  "src/cart.ts": "export class Cart {\n  totalPrice(): number {\n    return 0;\n  }\n}\nconst hidden = 1;\n",
  "src/page.ts": 'import { Cart } from "./cart.ts";\nexport const page = new Cart().totalPrice() + totalPrice;\n',
  "docs/total-price.md": "# Prices\nThe total price, and the totalPrice.\n",
};

function pathsIn(text: string): string[] {
  return text === "No matches." ? [] : text.split("\n\n").map((block) => block.split("\n")[0] ?? "");
}

function indexFile({ store }: Site): string {
  return join(store, "index", readdirSync(join(store, "index")).find((name) => name.endsWith(".db")) ?? "");
}

/** So that the stamps of files which were just written are trusted. */
function skipAhead(): void {
  const now = Date.now;
  const clock = vi.spyOn(Date, "now").mockImplementation(() => now() + 10_000);
  onTestFinished(() => clock.mockRestore());
}

test("grep gives lines by file, within bounds, and explains a bad pattern", async () => {
  const { call } = project({ ...SOURCES, many: "--pre=x\r\n".repeat(5000) });
  expect(await call("grep", { pattern: "return \\d", context: 1, glob: "*.ts" })).toBe(
    "src/cart.ts\n2-  totalPrice(): number {\n3:    return 0;\n4-  }",
  );
  expect(pathsIn(await call("grep", { pattern: "Cart()", literal: true, path: "src" }))).toEqual(["src/page.ts"]);
  expect(await call("grep", { pattern: "--pre=x$", path: "many" })).toMatch(/\n200:--pre=x\n\n\[There are more/);
  await expect(call("grep", { pattern: "(" })).rejects.toThrow("cannot be used: unclosed group");
});

test("no search shows a secret, our own files, git's, or what is behind a link", async () => {
  const hidden = [".env", "app/key.pem", "secrets/db.json", "home/token.md", ".git/config", "../outside/a.ts"];
  const { call, at, outside, site } = project(
    Object.fromEntries([...hidden, "open"].map((name) => [name, "hunter"])),
    "home",
  );
  symlinkSync(outside, at("door"));
  symlinkSync(".env", at("notes"));
  for (const glob of [undefined, "**"]) expect(await call("grep", { pattern: "hunter", glob })).toBe("open\n1:hunter");
  expect(await call("search", { query: "hunter" })).toBe("open\n1:hunter");
  expect(await call("repo_map")).toBe("Files: 1\n\nopen");
  expect(await call("list_files", { glob: "*.md" })).toBe("No files.");
  expect(await call("grep", { pattern: "hunter", path: ".env" })).toBe(".env\n1:hunter");
  expect(indexFile(site)).toContain(site.store);
});

test("search puts a name's declaration first, and the map has what files export", async () => {
  const { call } = project(SOURCES);
  expect(await call("search", { query: "totalPrice" })).toMatch(/^src\/cart.ts\n2:totalPrice\(\): number \{\n\n/);
  expect(pathsIn(await call("search", { query: 'where are "prices" NOT*', path: "docs" }))).toEqual([
    "docs/total-price.md",
  ]);
  expect(await call("search", { query: "()" })).toBe("No matches.");
  expect(await call("repo_map", { path: "src" })).toBe(
    "Files: 2\n\nsrc/cart.ts, src/page.ts\n\nsrc/cart.ts: Cart\nsrc/page.ts: page",
  );
});

test.each([
  ["a.py", "class A:\n    async def b(self):\n        c(1)\nD_E = 1", "A b D_E"],
  ["a.go", "type A struct {\nfunc (a *A) B() {\nfunc c() {", "A B c"],
  ["a.rs", "pub(crate) struct A;\nimpl A {\n    pub async fn b() {", "A b"],
  ["A.java", "public final class A {\n  public List<B> b(int c) {\n    if (c) {\n    return d(1,", "A b"],
  ["a.c", "#define A 1\nstatic char *b(void)\n  c(1);\nstruct d {", "A b d"],
  ["a.rb", "module A\n  def self.b", "A b"],
  ["a.js", 'export default async function a() {\n  if (b) {\n  it("c", () => {\nexports.d = 1', "a d"],
])("the declarations in %s are found", (name, text, names) => {
  expect(
    outlineOf(name, text.split("\n"))
      .symbols.map((symbol) => symbol.name)
      .join(" "),
  ).toBe(names);
});

test.each(["with", "without"])("the index follows every kind of change, %s git", async (how) => {
  skipAhead();
  const { call, put, at, git, commitAll } = project({ a: "old", b: "old", ".gitignore": "" });
  if (how === "with") commitAll();
  const expectFound = async (paths: string[]) =>
    expect(pathsIn(await call("search", { query: "needle" })).sort()).toEqual(paths);
  await expectFound([]);
  put({ a: "needle" });
  await expectFound(["a"]);
  put({ a: "old", b: "needle" });
  await expectFound(["b"]);
  put({ "new/c": "needle" });
  renameSync(at("b"), at("d"));
  await expectFound(["d", "new/c"]);
  put({ a: "a needle" });
  if (how === "with") commitAll("Second");
  await expectFound(["a", "d", "new/c"]);
  if (how === "with") {
    // Only the two commits tell that the file has changed.
    git("checkout", "HEAD~");
    await expectFound([]);
    git("checkout", "-");
    await expectFound(["a", "d", "new/c"]);
  }
  put({ ".gitignore": "new\n" });
  await expectFound(["a", "d"]);
  if (how === "without") return;
  git("update-index", "--assume-unchanged", "a");
  rmSync(at("d"));
  await expectFound(["a"]);
  put({ a: "overlooked by git" });
  await expectFound([]);
});

test("two sessions share an index, and one waits while the other writes", async () => {
  skipAhead();
  const { call, put, site } = project(SOURCES);
  const other = toolsAt(site);
  const query = { query: "cart" };
  const [mine, theirs] = await Promise.all([call("search", query), other.call("search", query)]);
  expect([pathsIn(mine), theirs]).toEqual([["src/cart.ts", "src/page.ts"], mine]);
  const index = new Index(site);
  const { signal } = new AbortController();
  await index.ask(() => {}, signal, 20_000);
  const writer = await openSqlite(indexFile(site), { fullText: true });
  writer.exec("BEGIN IMMEDIATE; DELETE FROM files WHERE path = 'src/page.ts'");
  put({ "src/z.ts": "cart" });
  const waiting = await index.ask((store) => store.paths("src/"), signal, 150);
  expect(waiting.notes).toEqual([expect.stringContaining("still being built")]);
  writer.exec("COMMIT");
  writer.close();
  await index.close();
  expect(pathsIn(await call("search", query)).sort()).toEqual(["src/cart.ts", "src/page.ts", "src/z.ts"]);
});

test("an index that is damaged, or was left half written, is made whole", async () => {
  skipAhead();
  const { call, close, site, at } = project(SOURCES);
  const expected = await call("search", { query: "cart" });
  const file = indexFile(site);
  // What a kill leaves: a log that was never folded in, here with its end torn off.
  const crashed = { ...site, store: at("../crashed") };
  cpSync(site.store, crashed.store, { recursive: true });
  const log = `${indexFile(crashed)}-wal`;
  writeFileSync(log, readFileSync(log).subarray(0, -5000));
  expect(await toolsAt(crashed).call("search", { query: "cart" })).toBe(expected);
  await close();
  const whole = readFileSync(file);
  for (const damaged of [Buffer.from("no database"), whole.subarray(0, 9000), Buffer.from(whole).fill(7, 4096)]) {
    writeFileSync(file, damaged);
    const session = toolsAt(site);
    expect(await session.call("search", { query: "cart" })).toBe(expected);
    await session.close();
  }
});

test("a long first build answers with what it has, and goes on by itself", async () => {
  skipAhead();
  const files = Array.from({ length: 400 }, (_, number) => [`f${number}.ts`, "const someName = 1;\n".repeat(200)]);
  const { site } = project(Object.fromEntries(files));
  const index = new Index(site);
  onTestFinished(() => index.close());
  const count = () =>
    index.ask((store) => store.paths("").length, new AbortController().signal, 0).catch(() => undefined);
  const answers: Awaited<ReturnType<typeof count>>[] = [];
  await expect.poll(async () => answers[answers.push(await count()) - 1]?.value, { interval: 1 }).toBe(400);
  const partial = answers.find((answer) => answer && answer.value > 0 && answer.value < 400);
  expect(partial?.notes).toEqual([expect.stringContaining("still being built")]);
});
