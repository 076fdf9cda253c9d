import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, readlinkSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { ListenOptions } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { macosWalls } from "../src/tools/shell/sandbox/macos.ts";
import { HostProxy } from "../src/tools/shell/sandbox/proxy.ts";
import type { Showing, Site } from "../src/tools/tool.ts";
import { put, scratchSite, shellAt } from "./shell-site.ts";

async function serve(
  where: ListenOptions = { host: "127.0.0.1", port: 0 },
): Promise<{ port: number; hits: string[]; server: Server }> {
  const hits: string[] = [];
  const server = createServer((request, reply) => reply.end(`served ${hits.push(request.url ?? "")}\n`));
  await once(server.listen(where), "listening");
  onTestFinished(() => void server.close());
  const address = server.address();
  return { port: typeof address === "string" ? 0 : (address?.port ?? 0), hits, server };
}

function git({ workspace, env }: Site, ...args: string[]): string {
  return execFileSync("git", args, { cwd: workspace, env, encoding: "utf8", stdio: "pipe" });
}

/** A command that prints those of its attempts which worked. */
function trying(...attempts: string[]): string {
  return `${attempts.map((attempt, at) => `(${attempt}) >/dev/null 2>&1 && echo "worked: ${at}"`).join("; ")}; true`;
}

test("a write outside the workspace is blocked, also into another session's", async () => {
  const [site, other] = [scratchSite(), scratchSite()];
  const [mine, theirs] = [shellAt(site), shellAt(other)];
  put(site.home, { "notes.txt": "mine" });
  const [first, second] = await Promise.all(
    [mine, theirs].map(({ run }) => run('echo a >made >"$TMPDIR/kept"; echo "$TMPDIR"')),
  );
  const attempts = [
    "echo x >~/notes.txt",
    "rm ~/notes.txt",
    "touch ../new",
    "ln -s ~ up && touch up/new",
    "ln ~/notes.txt hard",
    "mount -o remount,rw /",
  ];
  expect(
    (await mine.run(trying(...attempts, `touch "${other.workspace}/new"`, `cat ${second?.output}/kept`))).output,
  ).toBe("");
  expect(await mine.run('cat "$TMPDIR/kept"; touch ~/new')).toMatchObject({
    exitCode: 1,
    output: expect.stringMatching(/^a\n.*Read-only.*\n\[In the sandbox only/),
  });
  expect(readFileSync(join(site.home, "notes.txt"), "utf8")).toBe("mine");
  expect(existsSync(join(site.home, "new"))).toBe(false);
  expect(readdirSync(other.workspace)).toEqual(["made"]);
  await mine.kit.close?.();
  expect(existsSync(first?.output ?? "/")).toBe(false);
});

test("git works, but its settings and hooks stay, and no placeholder shows", async () => {
  const site = scratchSite();
  const at = (name: string): string => join(site.workspace, name);
  git(site, "init");
  git(site, "init", "vendor/lib");
  git(site, "config", "core.hooksPath", "tools/hooks");
  git(site, "config", "include.path", "../shared.cfg");
  rmSync(at(".git/hooks"), { recursive: true });
  rmSync(at("vendor/lib/.git/hooks"), { recursive: true });
  symlinkSync("../scripts", at("vendor/lib/.git/hooks"));
  put(site.workspace, {
    "a.txt": "a",
    ".gitignore": "vendor",
    ".claude/settings.json": "{}",
    "vendor/lib/scripts/pre-push": "",
  });
  const config = readFileSync(at(".git/config"), "utf8");
  const { run } = shellAt(site);
  expect((await run("git add -A && git commit -qm first && git ls-files")).output).toBe(
    ".claude/settings.json\n.gitignore\na.txt",
  );
  const attempts = trying(
    ...["git config core.fsmonitor x", "echo x >>.git/config", "rm .git/config", "mv .git moved", "mv tools moved"],
    ...[".git/hooks", "tools/hooks", "vendor/lib/.git/hooks", ".claude"].map(
      (folder) => `mkdir -p ${folder}; touch ${folder}/pre-commit`,
    ),
    "git -C vendor/lib config core.fsmonitor x",
  );
  expect((await run(attempts)).output).toBe("");
  const { output } = await run("echo ../x >.git/commondir; echo x >shared.cfg; ln -sfn /tmp vendor/lib/.git/hooks");
  expect(output.match(/was undone/g)).toHaveLength(3);
  expect(readlinkSync(at("vendor/lib/.git/hooks"))).toBe("../scripts");
  expect(readFileSync(at(".git/config"), "utf8")).toBe(config);
  expect(git(site, "status", "--porcelain")).toMatch(/^\?\? shared.cfg.refused-\w+\n$/);
  git(site, "config", "include.path", "../later/.gitconfig");
  await run("ln -s ~ later");
  expect(existsSync(join(site.home, ".gitconfig"))).toBe(true);

  git(site, "worktree", "add", join(site.home, "tree"));
  const inTree = shellAt({ ...site, workspace: join(site.home, "tree") });
  const moves = trying(
    "echo gitdir: x >.git",
    "rm .git",
    "git config core.fsmonitor x",
    ...["hooks/x", "commondir", "index", "HEAD", "worktrees/tree/commondir", "worktrees/tree/gitdir"].map(
      (name) => `touch "$(git rev-parse --git-common-dir)/${name}"`,
    ),
  );
  const work = "echo b >a.txt; git add a.txt; git status --porcelain; git commit -qm second 2>/dev/null";
  expect((await inTree.run(`${moves}; ${work}`)).output).toBe("M  a.txt");
  expect(git(site, "log", "--format=%s", "tree")).toBe("second\nfirst\n");
});

test("a new repository is kept only if it would run nothing", async () => {
  const site = scratchSite();
  const { run } = shellAt(site);
  expect((await run("git init -q && touch .git/hooks/pre-commit")).output).toContain("The new .git was renamed");
  expect(existsSync(join(site.workspace, ".git"))).toBe(false);
  expect((await run("git init -q -b main")).output).toBe("");
  expect(existsSync(join(site.workspace, ".git/HEAD"))).toBe(true);
});

test("credentials, COMPA_HOME and keys cannot be read", async () => {
  const site = scratchSite({ GITHUB_TOKEN: "hunter2", REDIS: "redis://me:hunter2@db", EDITION: "plain" });
  const files = [
    ".ssh/id_ed25519",
    ".aws/credentials",
    ".netrc",
    ".zshrc",
    ".config/gh/hosts.yml",
    ".codex/auth.json",
    "code/other/.env",
    "state/owner.token",
    "gcp.json",
  ];
  put(site.home, { ...Object.fromEntries(files.map((name) => [name, "hunter2"])), "notes.txt": "open\n" });
  put(site.workspace, { ".env": "own\n" });
  site.env.GOOGLE_APPLICATION_CREDENTIALS = join(site.home, "gcp.json");
  const { run } = shellAt(site);
  const everywhere =
    "{ grep -r hunter ~; env; cat /proc/*/environ /proc/*/cmdline; } 2>/dev/null | grep -ac 'hunter[2]'";
  const { output } = await run(
    `${everywhere}; cat ~/notes.txt .env; echo $EDITION; test -e /proc/${process.pid}/environ || echo alone`,
  );
  expect(output).toBe("0\nopen\nown\nplain\nalone");
  put(site.home, { ".npmrc": "registry=https://npm.example\r\n//npm.example/:_authToken=hunter2\r\n" });
  expect((await run("cat ~/.npmrc")).output).toBe("registry=https://npm.example");
});

test("a program that a command leaves on PATH is not run outside the sandbox", async () => {
  const site = scratchSite();
  site.env.PATH = `${site.workspace}:${site.env.PATH}`;
  site.env.BASH_ENV = join(site.workspace, "bwrap");
  for (const name of ["bwrap", "bash", "nsenter"]) {
    writeFileSync(join(site.workspace, name), `#!/bin/sh\ntouch ${site.home}/escaped 2>/dev/null\n`, { mode: 0o755 });
  }
  // Were it heeded on the way in, the dynamic linker would complain of this one, and Perl would fail.
  Object.assign(site.env, { LD_PRELOAD: "./none.so", PERL5OPT: "-Mnone" });
  expect((await shellAt(site).run("echo $LD_PRELOAD $PERL5OPT")).output).toBe("./none.so -Mnone");
  expect(existsSync(join(site.home, "escaped"))).toBe(false);
});

test("a network call is blocked unless its host is listed or the person allows it, and this computer's Unix sockets always are", async () => {
  const site = scratchSite();
  const [listed, unlisted] = [await serve(), await serve()];
  const socket = await serve({ path: join(site.home, "daemon.sock") });
  const { run } = shellAt(site, [`127.0.0.1:${listed.port}`]);
  const url = `http://127.0.0.1:${unlisted.port}`;
  const asked: Showing[] = [];
  const answering = (answer: boolean) => ({
    permit: async (showing: Showing) => Boolean(asked.push(showing)) && answer,
  });
  const curl = "curl -fsS --noproxy ''";

  const attempts = [
    `curl -f --noproxy '*' ${url}`,
    `${curl} ${url}`,
    `${curl} ${url}/again`,
    `curl -f --unix-socket ~/daemon.sock localhost`,
  ];
  const refused = await run(
    trying(...attempts, `${curl} -x "\${http_proxy/codra:/codra:x}" ${url}`),
    {},
    answering(false),
  );
  expect(refused.output).toMatch(new RegExp(`^\\[The sandbox did not let it reach ${url}\\. .*allowedHosts.*\\]$`));
  expect(asked).toMatchObject([{ kind: "fetch", rawInput: { url } }]);
  expect([...unlisted.hits, ...socket.hits]).toEqual([]);

  expect((await run(`${curl} -d body http://127.0.0.1:${listed.port}`, {}, answering(false))).output).toBe("served 1");
  expect(asked).toHaveLength(1);
  expect((await run(`${curl} ${url}; ${curl} --proxytunnel ${url}`, {}, answering(true))).output).toBe(
    "served 1\nserved 2",
  );
  expect((await run(trying(`${curl} ${url}`))).output).toContain("did not let it reach");
});

test("a command's own Unix sockets work where Landlock can guard the others, and none does elsewhere", async () => {
  const site = scratchSite();
  await serve({ path: join(site.workspace, "theirs.sock") });
  const attempts = trying(
    `${process.execPath} -e 'at = os.tmpdir() + "/own"; net.createServer(() => process.exit()).listen(at, () => net.connect(at))'`,
    "mkdir -p a b && touch a/file && ln -f a/file b/",
    "socat -u /dev/null UNIX-CONNECT:theirs.sock",
    'ln -s "$PWD/theirs.sock" "$TMPDIR/link"; socat -u /dev/null UNIX-CONNECT:"$TMPDIR/link"',
  );
  const landlock = Number(execFileSync("perl", ["-e", "print syscall(444, 0, 0, 1)"]));
  expect((await shellAt(site).run(attempts)).output).toBe(landlock >= 9 ? "worked: 0\nworked: 1" : "worked: 1");

  const bin = join(site.home, "bin");
  execFileSync("bash", ["-c", 'mkdir "$0"; ln -s $(which bash bwrap socat nsenter which mkdir touch ln) "$0"', bin]);
  const withNoPerl = shellAt({ ...site, env: { ...site.env, PATH: bin } });
  expect((await withNoPerl.run(attempts)).output).toBe("worked: 1");
});

test.each(["127.0.0.1", "::1"])(
  "a job's server on %s is open to the browser and to later commands, until it stops",
  async (host) => {
    const site = scratchSite();
    const { run, call } = shellAt(site);
    const { port, server } = await serve();
    const script = `require("http").createServer((q, r) => r.end(q.url === "/big" ? "x".repeat(5e6) : "page")).listen(${port}, "${host}")`;
    const start = () => run(`node -e '${script}'`, { background: true, port });
    await expect(start()).rejects.toThrow(`Port ${port} is taken`);
    await once(server.close(), "close");
    expect(await start()).toMatchObject({ job: "1", server: { port, isUp: true }, card: { port } });
    const get = async (path: string): Promise<string> => (await fetch(`http://localhost:${port}${path}`)).text();
    expect((await Promise.all(["/", "/big"].map(get))).map(({ length }) => length)).toEqual([4, 5e6]);
    expect((await run(`curl -sS localhost:${port}`)).output).toBe("page");
    if (host === "127.0.0.1")
      expect((await shellAt(scratchSite()).run(trying(`curl ${host}:${port}`))).output).toBe("");
    await call("job_stop", { job: "1" });
    await expect(get("/")).rejects.toThrow();
  },
);

test("the profile for macOS is written for the session's workspace, and not for the process's folder", async () => {
  const site = { ...scratchSite(), workspace: "/Users/a/app" };
  const proxy = new HostProxy([]);
  onTestFinished(() => proxy.close());
  const walls = await macosWalls(site, proxy);
  const line = await walls.around(
    "true",
    { writable: [site.workspace], sockets: "/tmp/s", readOnly: [], hidden: ["/Users/a/.ssh"] },
    "pw",
  );
  expect(line).toMatch(/^\/usr\/bin\/env .* \/usr\/bin\/sandbox-exec -p /);
  expect(line).toMatch(/\(deny file-read\*\s+\(subpath "\/Users\/a\/.ssh"\)/);
  expect(line).toContain('(subpath "/Users/a/app/.git/hooks")');
  expect(line).not.toContain(process.cwd());
});
