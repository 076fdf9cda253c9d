// Codra's browser tools, called as its loop calls them, with a site on localhost and a world outside that notes who comes.
import { execFileSync } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { browserKit } from "../../packages/agent/src/tools/browser/kit.ts";

/** `pages` maps a path to HTML, to a script if it ends in .js, or to a handler. */
async function serve(address, pages) {
  const server = createServer((request, response) => {
    const path = request.url.split("?")[0];
    const page = pages[path];
    if (typeof page === "function") return page(response);
    const type = path.endsWith(".js") ? "text/javascript" : "text/html; charset=utf-8";
    response.writeHead(page ? 200 : 404, { "content-type": type }).end(page ?? "Not here");
  });
  await once(server.listen(0, address), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return server;
}

export async function localSite(pages) {
  return `http://localhost:${(await serve("127.0.0.1", pages)).address().port}`;
}

/** Gives this namespace more addresses. `reached` has each that got a connection or a datagram. */
export async function outsideWorld(hosts, pages) {
  if (!process.env.E2E_PHONE_NAMESPACE) throw new Error('Run "npm run test:e2e".');
  const input = hosts.map((host) => `address add ${host}/32 dev wlan0\n`).join("");
  execFileSync("ip", ["-batch", "-"], { input });
  const reached = new Set();
  const upgraded = new Set();
  const server = await serve("0.0.0.0", pages);
  server.on("connection", (socket) => reached.add(socket.localAddress));
  server.on("upgrade", (_, socket) => upgraded.add(socket.localAddress) && socket.destroy());
  const { port } = server.address();
  const udp = createSocket("udp4").on("message", () => reached.add("udp"));
  await once(udp.bind(port), "listening");
  onTestFinished(() => void udp.close());
  return { port, reached, upgraded };
}

export function scratchSite(env = {}) {
  const root = mkdtempSync(join(tmpdir(), "codra-browser-"));
  const [workspace, home, bin] = ["work", "home", "bin"].map((name) => join(root, name));
  for (const folder of [workspace, home, bin]) mkdirSync(folder);
  onTestFinished(() => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
  const compaHome = join(home, ".compa");
  const site = { workspace, compaHome, store: join(compaHome, "codra") };
  return { root, bin, site: { ...site, env: { PATH: `${bin}:${process.env.PATH}`, HOME: home, ...env } } };
}

/** Every live process that names the folder, as each of Chrome's does its profile. */
export function processesIn(folder) {
  return readdirSync("/proc").flatMap((pid) => {
    try {
      const command = readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ");
      return /^\d/.test(pid) && command.includes(folder) ? { pid: Number(pid), command } : [];
    } catch {
      return [];
    }
  });
}

export function startBrowser(site) {
  const limits = { patienceMs: 60_000 };
  const kit = browserKit(site, limits);
  onTestFinished(() => kit.close());
  const browser = {
    kit,
    limits,
    /** The cards for hosts. */
    asked: [],
    decide: async (_host) => false,
    async prepare(name, input, signal = new AbortController().signal) {
      const tool = kit.tools.find((each) => each.name === `browser_${name}`);
      const intent = await tool.prepare(tool.input.parse(input), signal);
      const permit = (showing) => browser.asked.push(showing) && browser.decide(new URL(showing.rawInput.url).hostname);
      const run = async () => {
        const output = await intent.run({ signal, permit, progress() {} });
        return { ...output, ...tool.tell(output) };
      };
      return { ...intent, run };
    },
    call: async (name, input = {}, signal = undefined) => (await browser.prepare(name, input, signal)).run(),
  };
  return browser;
}

export function refOf({ lines }, words) {
  const ref = /^\[(e\d+)\]/.exec(lines.find((line) => line.startsWith("[") && line.includes(words)) ?? "")?.[1];
  if (!ref) throw new Error(`No ${words} in:\n${lines.join("\n")}`);
  return ref;
}
