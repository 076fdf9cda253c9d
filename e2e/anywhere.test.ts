import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Connection, pair, parseOffer } from "@compa/client";
import { nodeRuntime } from "@compa/client/node-runtime";
import { expect, onTestFinished, test } from "vitest";
import { claudePayload } from "../packages/bridge/test/harness.ts";
import { makeCertificate } from "./support/certificate.ts";
import { headlessClaude } from "./support/claude.ts";
import { COMPA, firstLine, newComputer } from "./support/computer.ts";
import { cable, ipOn, newMachine, onMachine } from "./support/machines.ts";
import { COMPUTER_ADDRESS } from "./support/network.ts";
import { newPhone, pairedPhone } from "./support/phone.ts";
import { startBridgeWithRelay, startHttpsRelay } from "./support/relay.ts";

const RELAY_ADDRESS = "198.51.100.1";
/** Longer than the bridge's upkeep waits after a start, and than a link waits before a heartbeat. */
const IDLE_MS = 10_000;

/** The phone and this computer each have a cable to the relay's machine, which forwards no packet. */
async function threeMachines() {
  const [relay, phone] = [await newMachine(), await newMachine()];
  ipOn(relay, `address add ${RELAY_ADDRESS}/32 dev lo`);
  ipOn(relay, "rule add priority 1 to 10.0.0.0/8 iif lo lookup main");
  ipOn(relay, "rule add priority 2 prohibit");
  cable([process.pid, "10.1.0.2"], [relay, "10.1.0.1"]);
  ipOn(process.pid, `route add ${RELAY_ADDRESS} via 10.1.0.1`);
  cable([phone, "10.2.0.2"], [relay, "10.2.0.1"]);
  ipOn(phone, "route add default via 10.2.0.1");
  return { relay, phone };
}

/** Also finds it under a WebSocket's mask, which repeats every four bytes and so cancels out of this. */
function holds(bytes, text) {
  const unmasked = (data) => data.subarray(4).map((byte, index) => byte ^ data[index]);
  return bytes.includes(text) || (text.length >= 12 && unmasked(bytes).includes(unmasked(Buffer.from(text))));
}

function filesIn(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return entries.map((entry) => readFileSync(join(entry.parentPath, entry.name)));
}

test("with no direct route, Chromium pairs through the relay and decides for Claude Code; the relay reads none of it", async () => {
  const machines = await threeMachines();
  const relay = await startHttpsRelay({ host: RELAY_ADDRESS, machine: machines.relay });
  const tapped = join(relay.operator.home, "tapped");
  mkdirSync(tapped);
  const tap = [
    join(import.meta.dirname, "support/wiretap.mjs"),
    RELAY_ADDRESS,
    relay.port,
    relay.cert,
    relay.key,
    tapped,
  ];
  await firstLine(relay.operator.start(...onMachine(machines.relay, process.execPath, tap)).child);

  const computer = newComputer();
  const bridge = await startBridgeWithRelay(computer, { ...relay, url: `https://${RELAY_ADDRESS}` });
  expect((await computer.compa("connect", "claude-code")).code).toBe(0);
  const { url } = await computer.json("pair", "--name", "Wilhelmina's phone");
  expect(url).toMatch(`https://${RELAY_ADDRESS}/#`);
  const offer = parseOffer(url);
  expect(offer.addresses).toContain(`http://${COMPUTER_ADDRESS}:${bridge.port}`);
  for (const address of offer.addresses) {
    const probe = ["-e", `fetch("${address}").then(() => console.log("reached"), () => console.log("no route"))`];
    const { stdout } = await computer.start(...onMachine(machines.phone, process.execPath, probe)).done;
    expect(stdout.trim()).toBe("no route");
  }

  const phone = await newPhone(computer, {}, machines.phone);
  await phone.page.goto(url);
  await expect.poll(() => computer.json("devices")).toMatchObject([{ connected: true, plainHttp: false }]);
  const touch = (file) => ({ tool: "Bash", input: { command: `touch ${file}`, description: "Mark the ledger" } });
  const claude = await headlessClaude(computer, [
    touch("quarterly-figures"),
    touch("merger-plans"),
    { text: "Ledger is marked" },
  ]);
  await phone.page.getByText("touch quarterly-figures").first().waitFor();
  expect(existsSync(join(computer.workspace, "quarterly-figures"))).toBe(false);
  await phone.button("Allow").click();
  await phone.page.getByRole("article").filter({ hasText: "touch merger-plans" }).getByLabel("Open").click();
  await phone.page.getByRole("textbox", { name: "Note for the agent" }).fill("Nobody may know yet");
  await phone.button("Deny").click();
  expect((await claude.done).stdout).toContain("Ledger is marked");
  expect(claude.model.heard()).toContain("Nobody may know yet");
  expect(readdirSync(computer.workspace)).toEqual(["quarterly-figures"]);
  expect(phone.problems).toEqual([]);

  const { stdout, stderr } = await relay.kill();
  const seen = [...filesIn(relay.operator.home), Buffer.from(stdout + stderr)];
  const saw = (text) => seen.some((bytes) => holds(bytes, text));
  // The search works: it finds a header, and the key with which the bridge proves its address in a masked frame.
  expect([relay.token, "TunnelService/Send", Buffer.from(offer.bridgeKey, "base64url")].map(saw)).toEqual([
    true,
    true,
    true,
  ]);
  const secrets = [
    ...["quarterly-figures", "merger-plans", "Mark the ledger", "Ledger is marked", "Nobody may know yet"],
    ...["Wilhelmina's phone", "InboxService/Answer", computer.workspace, COMPUTER_ADDRESS, `${hostname()}.local`],
    ...[new URL(url).hash.slice(1), Buffer.from(offer.secret)],
  ];
  expect(secrets.filter(saw)).toEqual([]);
});

test("with default settings the bridge opens no connection and sends no datagram", async () => {
  const machine = await newMachine();
  cable([machine, "10.3.0.2"], [process.pid, "10.3.0.1"]);
  // Without a route, an attempt would fail before the kernel counted it.
  ipOn(machine, "route add default via 10.3.0.1");
  /** The kernel's own counts for that machine, where nothing runs but the bridge and what it starts. */
  const sent = () => {
    const rows = readFileSync(`/proc/${machine}/net/snmp`, "utf8").split("\n");
    const count = (protocol, name) => {
      const [names, values] = rows.filter((row) => row.startsWith(`${protocol}:`)).map((row) => row.split(" "));
      return Number(values[names.indexOf(name)]);
    };
    const unroutable = /Ip6OutNoRoutes\s+(\d+)/.exec(readFileSync(`/proc/${machine}/net/snmp6`, "utf8"))[1];
    return { tcp: count("Tcp", "ActiveOpens"), udp: count("Udp", "OutDatagrams"), ipv6: Number(unroutable) };
  };
  const computer = newComputer();
  const run = (...args) => computer.start(...onMachine(machine, process.execPath, args));
  await firstLine(run(COMPA, "bridge").child);

  const pairing = await pair(parseOffer((await computer.json("pair")).url), "Pixel", nodeRuntime);
  const phone = new Connection(pairing, nodeRuntime, () => {});
  onTestFinished(() => phone.close());
  const asking = computer.hook(claudePayload("permission-request-bash", { cwd: computer.workspace }));
  await expect.poll(() => phone.view.inbox.pending).toHaveLength(1);
  await phone.answer(phone.view.inbox.pending[0], { optionId: "allow" });
  expect((await asking.done).stdout).toContain("allow");
  await computer.hook(claudePayload("stop", { cwd: computer.workspace })).done;
  expect(await computer.json("remote")).toMatchObject({ route: "local" });
  await sleep(IDLE_MS);
  expect(phone.view.link.kind).toBe("online");
  expect(sent()).toEqual({ tcp: 0, udp: 0, ipv6: 0 });

  // The counts do move.
  await computer.compa("remote", "http://10.3.0.1:9", "--token", "unheard");
  await run("-e", 'const udp = dgram.createSocket("udp4"); udp.send("x", 9, "10.3.0.1", () => udp.close())').done;
  expect(sent()).toMatchObject({ tcp: expect.toSatisfy((count) => count > 0), udp: 1 });
});

test("a page served with the owner's certificate reaches its own bridge, and another computer's over HTTPS", async () => {
  const computers = [newComputer(), newComputer()];
  for (const [index, computer] of computers.entries()) {
    const { cert, key } = makeCertificate(computer.home, COMPUTER_ADDRESS);
    await computer.startBridge("--port", "0");
    const host = `${COMPUTER_ADDRESS}:${8443 + index}`;
    expect((await computer.compa("remote", "--cert", cert, "--key", key, "--host", host)).code).toBe(0);
  }
  const [first, second] = computers;
  const phone = await pairedPhone(first);
  expect(await phone.page.evaluate("[origin, isSecureContext]")).toEqual([`https://${COMPUTER_ADDRESS}:8443`, true]);
  await phone.page.goto(`https://${COMPUTER_ADDRESS}:8443/${new URL((await second.json("pair")).url).hash}`);
  await phone.page.getByRole("button", { name: /^Add/ }).click();
  await expect.poll(() => second.json("devices")).toMatchObject([{ connected: true, plainHttp: false }]);
  const asking = second.spawnCompa(["ask", "--command", "make deploy"]);
  await phone.button("Allow").click();
  expect((await asking.done).code).toBe(0);
  expect(phone.problems).toEqual([]);
});
