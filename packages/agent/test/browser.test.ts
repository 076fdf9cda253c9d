import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { platformOf } from "@compa/local/platform";
import { rate } from "@compa/risk";
import { nodeFacts } from "@compa/risk/node";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { isLocal, webAddress } from "../src/tools/browser/address.ts";
import { findChrome } from "../src/tools/browser/find-chrome.ts";
import { Hosts } from "../src/tools/browser/hosts.ts";
import { browserKit } from "../src/tools/browser/kit.ts";
import { startProxy } from "../src/tools/browser/proxy.ts";
import { ToolError } from "../src/tools/tool.ts";

function scratch() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "codra-browser-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const program = (path, script = "") => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), `#!/bin/sh\n${script}`, { mode: 0o755 });
    return join(root, path);
  };
  const site = (env) => ({
    workspace: join(root, "work"),
    store: join(root, "store"),
    compaHome: join(root, "store"),
    env,
  });
  return { root, program, site };
}

test("only an ordinary page on localhost opens unasked", async () => {
  const site = scratch().site({});
  const [open] = browserKit(site).tools;
  const asks = async (url) =>
    (await open.prepare({ url })).reads.some((read) => rate(read, site.workspace, nodeFacts()).level !== "low");
  for (const url of ["localhost:3000", "http://127.1/a?b#c", "https://app.localhost/login", "[::1]:8080/"]) {
    expect(await asks(url), url).toBe(false);
  }
  for (const url of [
    "example.test",
    "localhost.example.test",
    "http://localhost@example.test",
    "http://localhost:5173/%2eenv",
    "localhost/@fs/etc/shadow",
  ]) {
    expect(await asks(url), url).toBe(true);
  }
});

test("an address is http or https, or is refused with the next step", () => {
  for (const url of [
    "file:///etc/hosts",
    " FILE:/x",
    "chrome://settings",
    "view-source:http://localhost",
    "javascript:alert(1)",
    "data:,x",
    "/index.html",
    "C:\\a.html",
  ]) {
    expect(() => webAddress(url), url).toThrow("only http and https");
  }
  const property = fc.property(fc.oneof(fc.string(), fc.webUrl()), (given) => {
    try {
      return /^https?:\/\//.test(webAddress(given).href);
    } catch (error) {
      return error instanceof ToolError;
    }
  });
  fc.assert(property, { seed: 41 });
  expect(["evillocalhost", "127.0.0.1.example.test", "169.254.77.7"].filter(isLocal)).toEqual([]);
});

test("Chrome is found by its variable, on PATH or in its usual place, and never in the workspace", () => {
  const { root, program, site } = scratch();
  const [theirs, onPath, named] = ["work/bin/google-chrome", "bin/chromium", "other"].map((path) => program(path));
  const PATH = `${dirname(theirs)}:.:${dirname(onPath)}`;
  expect(findChrome(site({ PATH }))).toBe(onPath);
  expect(findChrome(site({ PATH, CODRA_CHROME: named }))).toBe(named);
  expect(() => findChrome(site({ PATH, CODRA_CHROME: root }))).toThrow("not a program");
  expect(() => findChrome(site({}), platformOf("win32"))).toThrow(/Install Google Chrome.*CODRA_CHROME/);
  const edge = program("Microsoft/Edge/Application/msedge.exe");
  expect(findChrome(site({ "ProgramFiles(x86)": root }), platformOf("win32"))).toBe(edge);
  program("Applications/Google Chrome.app/Contents/MacOS/Google Chrome");
  expect(findChrome(site({ HOME: root }), platformOf("darwin"))).toMatch(/Applications.*MacOS\/Google Chrome$/);
});

test("a Chrome that cannot start says why, gets only the site's environment, and leaves no profile", async () => {
  const { root, program, site } = scratch();
  mkdirSync(join(root, "store/browser/999999999-of-a-killed-agent"), { recursive: true });
  const kit = browserKit(site({ CODRA_CHROME: program("chrome", 'echo "No libnss$VITEST." >&2; exit 127') }));
  const intent = await kit.tools[0].prepare({ url: "localhost" });
  await expect(intent.run({ signal: new AbortController().signal })).rejects.toThrow(
    /exit code 127.*CODRA_CHROME.*No libnss\./s,
  );
  await kit.close();
  await expect.poll(() => readdirSync(join(root, "store/browser"))).toEqual([]);
}, 30_000);

test("the proxy holds a connection until its host and port are decided, and serves nothing else", async () => {
  const hosts = new Hosts();
  const proxy = await startProxy(hosts);
  const server = createServer((socket) => socket.end());
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void [proxy.close(), server.close()]);
  async function replyTo(name) {
    const socket = connect(proxy.port, "127.0.0.1");
    socket.write(Buffer.from([5, 1, 0]));
    await once(socket, "data");
    const { port } = server.address();
    socket.write(Buffer.from([5, 1, 0, 3, name.length, ...Buffer.from(name), port >> 8, port & 255]));
    return (await once(socket, "data"))[0][1];
  }
  expect(await replyTo("127.0.0.1")).toBe(2);
  await Promise.all([hosts.admit("http://outside.invalid/"), hosts.decide("outside.invalid", true)]);
  expect(await hosts.admit("https://outside.invalid/")).toBe(true);
  const host = `outside.invalid:${server.address().port}`;
  const admitted = hosts.admit(`ws://${host}/`);
  const reply = replyTo("outside.invalid");
  expect(hosts.nextQuestion).toMatchObject({ host });
  hosts.decide(host, false);
  expect([await admitted, await reply]).toEqual([false, 2]);
});
