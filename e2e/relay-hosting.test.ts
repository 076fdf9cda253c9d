import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { connect as connectHttp2 } from "node:http2";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { connect as connectTls } from "node:tls";
import { pair, parseOffer } from "@compa/client";
import { ownerClient } from "@compa/client/node";
import { nodeRuntime } from "@compa/client/node-runtime";
import { findHome } from "@compa/local/home";
import { expect, onTestFinished, test } from "vitest";
import { openPhone } from "../packages/bridge/test/devices-rig.ts";
import { makeCertificate } from "./support/certificate.ts";
import { firstLine, newComputer } from "./support/computer.ts";

const NATS_PORT = 4333;
const BACK_WITHIN_MS = 3000;

async function listen(server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

function splice(near, far): void {
  near.on("error", () => {}).on("close", () => far.end());
  far.on("error", () => {}).on("close", () => near.end());
  near.pipe(far).pipe(near);
}

/** A load balancer that gives each connection to the first of its relays that takes it. */
function startBalancer(relays, sockets): Promise<number> {
  return listen(
    createServer({ noDelay: true }, async (near) => {
      sockets.push(near.on("error", () => {}));
      for (const { port } of relays) {
        const far = connect({ port, host: "127.0.0.1", noDelay: true });
        if (await once(far, "connect").catch(() => false)) return splice(near, far);
      }
      near.destroy();
    }),
  );
}

/** A relay in an account of its own, so that it shares no file with another. */
async function startRelay(...args: string[]) {
  const operator = newComputer();
  const relay = {
    operator,
    port: 0,
    running: undefined,
    async start() {
      relay.running = operator.spawnCompa(["relay", "--port", String(relay.port), ...args]);
      relay.port = Number(await firstLine(relay.running.child));
    },
    end: (signal) => relay.running.child.kill(signal) && relay.running.done,
    get: async (path) => (await fetch(`http://127.0.0.1:${relay.port}${path}`)).text(),
    holds: async () => (await relay.get("/metrics")).match(/(?<=^compa_relay_(?:bridges|links) )\d+/gm).map(Number),
  };
  await relay.start();
  return relay;
}

test("two relays on NATS work as one: killing either or restarting NATS loses nothing, and the link is back in 3 s", async () => {
  const computer = newComputer();
  const startNats = async () => {
    const nats = computer.start(
      "nats-server",
      ["-a", "127.0.0.1", "-p", `${NATS_PORT}`, "--user=u", "--pass=p@ss"],
      "",
      {
        PATH: `${process.env.PATH}:/usr/sbin`,
      },
    );
    await new Promise((ready) => nats.child.stderr.on("data", (said) => said.includes("Server is ready") && ready(0)));
    return nats;
  };
  let nats = await startNats();
  const fleet = ["--nats", `nats://u:p%40ss@127.0.0.1:${NATS_PORT}`];
  const [one, two] = await Promise.all([
    startRelay(...fleet),
    startRelay(...fleet),
    computer.startBridge("--port", "0"),
  ]);
  const balanced = [];
  const oneFirst = await startBalancer([one, two], balanced);
  const twoFirst = await startBalancer([two, one], balanced);

  // Made on the relay that the bridge does not dial.
  const { id, token } = await two.operator.json("relay", "token");
  const url = `http://127.0.0.1:${oneFirst}`;
  expect((await computer.json("remote", url, "--token", token)).relay.state).toBe("connected");

  // Opens prefer one relay, and Sends go to each in turn.
  let sends = 0;
  const post = (posting) => {
    if (!posting.url.includes("/b/")) throw new Error("No route.");
    const port = posting.url.endsWith("/Open") ? twoFirst : [oneFirst, twoFirst][sends++ % 2];
    return nodeRuntime.post({ ...posting, url: posting.url.replace(/:\d+/, `:${port}`) });
  };
  const runtime = { ...nodeRuntime, post };
  const phone = openPhone(await pair(parseOffer((await computer.json("pair")).url), "Pixel", runtime), runtime);
  const isBackSince = (seen: number) => () =>
    phone.connection.view.link.kind === "online" && phone.views.slice(seen).some(({ link }) => link.kind !== "online");

  /**
   * With the bridge on one relay and the phone on the other, a request waits and things break. `harm` resolves once
   * there is a route again. The phone answers in the midst of it, or else stays silent until it is back.
   */
  const survive = async (name: string, answer: "during" | "after", harm: () => Promise<unknown>): Promise<void> => {
    await phone.becomes("online");
    const reset = phone.views.length;
    for (const socket of balanced.splice(0)) socket.destroy();
    await phone.until(isBackSince(reset));
    const bridgesAndLinks = () => Promise.all([one.holds(), two.holds()]).then(String);
    await expect.poll(bridgesAndLinks).toBe("1,0,0,1");
    const { done } = computer.spawnCompa(["ask", "--command", `echo ${name}`]);
    const { pending } = (await phone.until(({ inbox }) => inbox.pending.length > 0)).inbox;
    expect(pending, name).toHaveLength(1);
    const allow = () => phone.connection.answer(pending[0], { optionId: "allow" });

    const seen = phone.views.length;
    const [routeAt, backAt] = await Promise.all([
      harm().then(() => performance.now()),
      phone.until(isBackSince(seen)).then(() => performance.now()),
      answer === "during" && allow(),
    ]);
    expect(backAt - routeAt, name).toBeLessThan(BACK_WITHIN_MS);
    if (answer === "after") await allow();
    expect((await done).code, name).toBe(0);
    await phone.until(({ inbox }) => inbox.pending.length === 0);
  };

  for (const answer of ["during", "after"] as const) {
    await survive("nats", answer, async () => {
      nats.child.kill("SIGKILL");
      await expect.poll(() => one.get("/healthz")).toContain("NATS");
      nats = await startNats();
    });
    await survive("phone-relay", answer, () => two.end("SIGKILL"));
    // The token outlives the relay on which it was made.
    await ownerClient(findHome(join(computer.home, ".compa"))).remote.setRelay({ url });
    await two.start();
    await survive("bridge-relay", answer, () => one.end("SIGKILL"));
    await one.start();
  }
  await survive("drain", "during", async () => expect((await one.end("SIGTERM")).code).toBe(0));
  expect(await computer.json("log")).toHaveLength(7);

  // Revoked on a relay that is down, and so heard of when it is back.
  expect((await one.operator.compa("relay", "token", "revoke", id)).code).toBe(0);
  await one.start();
  await expect.poll(async () => (await computer.json("status")).relay.state).toBe("refused");
  expect(await two.operator.json("relay", "token", "list")).toEqual([]);
});

test("S32: a bridge reaches an HTTPS relay through HTTPS_PROXY alone, and the relay takes up a renewed certificate", async () => {
  const computer = newComputer();
  const { cert, key } = makeCertificate(computer.home, "relay.test");
  const relay = await startRelay("--tls-cert", cert, "--tls-key", key);
  const token = (await relay.operator.compa("relay", "token", "--label", "Ann")).stdout.trim();
  const seen: string[] = [];
  const proxy = createHttpServer((request, response) => response.end(String(seen.push(request.url))));
  proxy.on("connect", (request, near) => {
    seen.push(request.url);
    near.write("HTTP/1.1 200 OK\r\n\r\n");
    splice(near, connect(relay.port, "127.0.0.1"));
  });
  const proxyUrl = `http://127.0.0.1:${await listen(proxy)}`;
  Object.assign(computer.env, { HTTPS_PROXY: proxyUrl, HTTP_PROXY: proxyUrl, NO_PROXY: "near.test" });
  computer.env.NODE_EXTRA_CA_CERTS = join(computer.home, "trusted.pem");
  copyFileSync(cert, computer.env.NODE_EXTRA_CA_CERTS);
  await computer.startBridge("--port", "0");

  const excepted = await computer.compa("remote", "https://near.test", "--token", token);
  expect(excepted).toMatchObject({ code: 2, stderr: expect.stringContaining("Cannot reach the relay") });
  const set = await computer.spawnCompa(["remote", "https://relay.test", "--token", "-"], `${token}\r\n`).done;
  expect(set).toMatchObject({ code: 0, stderr: "", stdout: expect.stringContaining("through the proxy") });
  const doctor = await computer.compa("doctor");
  expect(doctor.stdout).toMatch(/^ok +relay +Connected/m);
  expect(doctor.stdout).not.toMatch(/^\w+ +(addresses|listening|arrivals|firewall) /m);
  await computer.hook({ hook_event_name: "SessionStart", session_id: "s", cwd: computer.workspace }).done;
  expect(seen).toEqual(["relay.test:443"]);

  const session = connectHttp2(`https://127.0.0.1:${relay.port}`, { ca: readFileSync(cert), servername: "relay.test" });
  onTestFinished(() => session.destroy());
  const get = (path: string) => text(session.request({ ":path": path }));
  const open = session.request({
    ":method": "POST",
    ":path": `/b/${"A".repeat(24)}/codecompa.v1.TunnelService/Open`,
    "content-type": "application/connect+proto",
  });
  await once(open.end(Buffer.alloc(5)), "response");
  open.close(8);
  await expect.poll(() => get("/metrics")).toMatch(/_bridges 1\n.*_links 0\n/s);

  const renewed = makeCertificate(computer.home, "relay.test");
  copyFileSync(renewed.key, key);
  copyFileSync(renewed.cert, cert);
  const served = async () => {
    const socket = connectTls({ host: "127.0.0.1", port: relay.port, rejectUnauthorized: false });
    await once(socket, "secureConnect");
    const { serialNumber } = socket.getPeerCertificate();
    socket.destroy();
    return serialNumber;
  };
  await expect.poll(served).toBe(new X509Certificate(readFileSync(cert)).serialNumber);
  expect((await computer.json("remote")).relay.state).toBe("connected");

  expect(await computer.json("remote", "off")).toMatchObject({ route: "local", relay: null });
  session.close();
  const said = await relay.end("SIGTERM");
  const folder = join(relay.operator.home, ".compa/relay-tokens");
  const stored = readdirSync(folder).map((name) => name + readFileSync(join(folder, name)));
  const log = readFileSync(join(computer.home, ".compa/bridge.log"), "utf8");
  expect(JSON.stringify([excepted, set, doctor, said, stored, log])).not.toContain(token);
});
