import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { HOSTILE, reviewRig } from "./review-rig.ts";
import { outcome } from "./workspace-rig.ts";

const REMOTE = "git init -q --bare ../remote.git; git remote add origin ../remote.git";

test("a commit takes the chosen files and the message as they are, once, and leaves the rest of the index", async () => {
  const rig = await reviewRig({ staged: "1", gone: "1" });
  rig.write({ staged: "2", other: "", ...Object.fromEntries(HOSTILE.map((name) => [name, "x"])) });
  rig.sh("git add staged; rm gone");
  const { head, uncommitted } = await rig.call("getRepository");
  expect(uncommitted).toEqual([...HOSTILE, "gone", "other", "staged"].sort());
  for (const path of ["../x", "*", "."]) expect(await outcome(rig.commit("No", [path]))).toBe("Aborted");
  const message = "--amend $(touch pwned)\n\n# 12 `id`";
  const request = { message, head, paths: [...HOSTILE, "gone"], key: "k" };
  const [made, again] = await Promise.all([rig.call("commit", request), rig.call("commit", request)]);
  expect(again).toEqual(made);
  expect(await outcome(rig.call("commit", { message, head, key: "another" }))).toBe("Aborted");
  expect(rig.sh("git log --format=%B")).toBe(`${message}\n\nFirst\n\n`);
  expect(rig.sh("git status --short")).toBe("M  staged\n?? other\n");
  expect(existsSync(join(rig.workspace, "pwned"))).toBe(false);
});

test("a first commit runs the person's hook, whose refusal is shown and stages nothing", async () => {
  const rig = await reviewRig({ "app/a": "1\n", outside: "" }, "git init -qb main", "app");
  expect(await rig.list("BRANCH")).toMatchObject({ files: [{ path: "a" }] });
  expect(await rig.call("getRepository")).toMatchObject({ head: "", cannotPush: "There is no commit to push yet." });
  rig.script(".git/hooks/pre-commit", "printf '\\033[31mlint: no\\033[0m'; exit 1");
  await expect(rig.commit("First")).rejects.toThrow("The commit failed. Nothing was committed.\n\nlint: no");
  expect(rig.sh("git ls-files; rm .git/hooks/pre-commit")).toBe("");
  expect(await outcome(rig.commit(" \n"))).toBe("InvalidArgument");
  expect(await rig.commit("First")).toMatchObject({ branch: "main" });
  expect(rig.sh("git ls-files")).toBe("app/a\n");
});

test("plain files that are laid out as a repository are not taken for one", async () => {
  const rig = await reviewRig({ a: "" }, "git init -q --bare; git config core.bare false; git config core.worktree .");
  expect(await rig.call("getRepository")).toMatchObject({ isRepository: false });
  await expect(rig.commit("First")).rejects.toThrow(/no git repository/);
});

test("a push sets the upstream, and is never forced, whatever the branch is called or the settings say", async () => {
  const branch = "+$(id)>pwned;--force";
  const rig = await reviewRig({ a: "1" });
  expect((await rig.call("getRepository")).cannotPush).toMatch(/no remote/);
  rig.sh(`${REMOTE}; git config remote.origin.push '+refs/heads/*:refs/heads/*'; git switch -qc '${branch}'`);
  rig.write({ a: "2", b: "" });
  const { commit } = await rig.commit("Second");
  expect(await rig.call("getRepository")).toMatchObject({
    branch,
    unpushed: 2,
    headSubject: "Second",
    uncommitted: [],
  });
  expect(await outcome(rig.call("push", { branch: "main" }))).toBe("Aborted");
  for (const _repeat of [1, 2]) expect(await rig.call("push", { branch })).toMatchObject({ remote: "origin" });
  expect(rig.sh("git rev-parse --abbrev-ref '@{u}'")).toBe(`origin/${branch}\n`);
  rig.sh("git commit -q --amend -m Rewritten");
  await expect(rig.call("push", { branch })).rejects.toThrow(/Pull them, then push again/);
  expect(rig.sh("git -C ../remote.git show-ref")).toBe(`${commit} refs/heads/${branch}\n`);
  rig.sh("git switch -q --detach");
  await expect(rig.call("push", { branch: "" })).rejects.toThrow(/No branch is checked out/);
});

test("a push that needs a password asks the credential helper, and then fails at once", async () => {
  const server = createServer((_request, response) => response.writeHead(401, { "WWW-Authenticate": "Basic" }).end());
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  const rig = await reviewRig({ a: "1" });
  vi.stubEnv("no_proxy", "*");
  rig.script("../ask", `touch ${rig.folder}/prompted`);
  rig.sh(`git remote add origin http://127.0.0.1:${server.address().port}/shop.git`);
  rig.sh("git config credential.helper '!touch ../helped; :'; git config core.askPass ../ask");
  await expect(rig.call("push", { branch: "main" })).rejects.toThrow(/Push once at the desk/);
  expect(["helped", "prompted"].map((name) => existsSync(join(rig.folder, name)))).toEqual([true, false]);
});

test("a pull request is opened through gh, once, and a missing or logged-out gh gets the next step", async () => {
  const rig = await reviewRig({ a: "1" });
  rig.sh(`${REMOTE}; git switch -qc task; mkdir ../bin; ln -s "$(command -v git)" "$(command -v cat)" ../bin`);
  vi.stubEnv("PATH", join(rig.folder, "bin"));
  const open = () =>
    rig.call("openPullRequest", { branch: "task", title: "--web $(id)", body: "-x\n`id`", draft: true });
  await expect(open()).rejects.toThrow(/was pushed, but a pull request needs GitHub's gh/);
  rig.script("../bin/gh", "exit 4");
  await expect(open()).rejects.toThrow(/gh auth login/);
  const url = "https://github.example/dev/shop/pull/7";
  rig.script("../bin/gh", `printf '%s\\n' "$@" > ../asked; cat >> ../asked; echo ${url}`);
  expect(await open()).toMatchObject({ url, existed: false });
  const asked = "pr\ncreate\n--title=--web $(id)\n--body-file=-\n--draft\n-x\n`id`";
  expect(readFileSync(join(rig.folder, "asked"), "utf8")).toBe(asked);
  const exists = `a pull request for branch "task" into branch "main" already exists:\n${url}`;
  rig.script("../bin/gh", `echo '${exists}' >&2; exit 1`);
  expect(await open()).toMatchObject({ url, existed: true });
});
