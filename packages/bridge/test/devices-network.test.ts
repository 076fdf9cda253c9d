import { randomBytes } from "node:crypto";
import dgram from "node:dgram";
import { join } from "node:path";
import { pair, parseOffer } from "@compa/client";
import { nodeRuntime } from "@compa/client/node-runtime";
import { InboxService } from "@compa/proto/inbox";
import { encodeEnvelope } from "@connectrpc/connect/protocol";
import { expect, onTestFinished, test, vi } from "vitest";
import { defaultInterface, findAddresses, networkOf, rankAddresses } from "../src/devices/addresses.ts";
import { serveDevices } from "../src/devices/index.ts";
import { openDatabase } from "../src/journal/database.ts";
import { Settings } from "../src/journal/settings.ts";
import { Log } from "../src/log.ts";
import { Api } from "../src/server/api.ts";
import { openPhone } from "./devices-rig.ts";
import { scratchFolder } from "./harness.ts";

const DAY_MS = 24 * 3600_000;
const nic = (address: string, more = {}) => [
  { address, family: "IPv4", netmask: "255.255.255.0", mac: "3c:22:fb:01:02:03", internal: false, ...more },
];
const VIRTUAL = {
  lo: nic("127.0.0.1", { internal: true }),
  docker0: nic("172.17.0.1"),
  "vEthernet (WSL)": nic("172.28.0.1"),
  "Ethernet 3": nic("192.168.56.1", { mac: "0a:00:27:00:00:0c" }),
  utun4: nic("10.8.0.2"),
  tailscale0: nic("100.64.0.7"),
  en5: nic("169.254.3.4"),
};
const LAPTOP = { ...VIRTUAL, eth0: nic("10.1.0.5"), wlan0: nic("192.168.1.20") };

/** The real services on a real database, with made-up interfaces and peers. Nothing here opens a socket. */
async function startComputer(interfaces = LAPTOP) {
  const folder = scratchFolder();
  const database = await openDatabase(join(folder, "journal.db"));
  const log = new Log(join(folder, "bridge.log"));
  const api = new Api(log);
  const listener = { port: 8765, openToNetwork: vi.fn(async () => {}) };
  const clock = { now: Date.now() };
  const addresses = async () => rankAddresses(interfaces, undefined);
  const parts = { api, database, settings: new Settings(database), log, listener, addresses };
  const devices = serveDevices({ ...parts, now: () => clock.now, version: "1.0.0" });
  await devices.linking();
  api.add(InboxService, {
    async *watch(_request, { signal }) {
      yield { event: { case: "synced", value: {} } };
      await new Promise((resolve) => signal.addEventListener("abort", resolve));
    },
    setAway: () => ({}),
  });
  onTestFinished(() => {
    devices.close();
    database.close();
  });

  async function serve({ url, body, chunk }, caller, signal: AbortSignal): Promise<boolean> {
    const procedure = api.resolve(new URL(url).pathname, caller, "proto");
    if (!chunk) await procedure.call(body, { caller, signal });
    else
      for await (const output of procedure.call(body.subarray(5), { caller, signal })) chunk(encodeEnvelope(0, output));
    return true;
  }
  return {
    devices,
    listener,
    log,
    clock,
    async createOffer(request = {}) {
      const caller = { kind: "owner" };
      const { call } = api.resolve("/codecompa.v1.DeviceService/CreateOffer", caller, "json");
      const made = JSON.parse(await call(Buffer.from(JSON.stringify(request)), { caller }));
      return { ...made, offer: parseOffer(made.url) };
    },
    /** A runtime whose calls arrive from this address. */
    from(remoteAddress: string, origin?: string) {
      const caller = { kind: "visitor", remoteAddress, localAddress: "192.168.1.20", origin };
      const post = (posting) => {
        const leaving = new AbortController();
        serve(posting, caller, leaving.signal).then(posting.done, () => posting.done(false));
        return () => leaving.abort();
      };
      return { ...nodeRuntime, post, pageOrigin: origin };
    },
  };
}

test("S9: the routed address leads, and virtual ones come last even when a VPN has the route", () => {
  const hosts = (routed?: string) => rankAddresses(LAPTOP, routed).map(({ host }) => host);
  expect(hosts("10.1.0.5").slice(0, 2)).toEqual(["10.1.0.5", "192.168.1.20"]);
  expect(hosts("10.8.0.2").slice(0, 3)).toEqual(["192.168.1.20", "10.1.0.5", "10.8.0.2"]);
  expect(hosts()).toHaveLength(7);
  expect(rankAddresses({ "vEthernet (External)": nic("192.168.1.9") }, "192.168.1.9")[0].virtual).toBe(false);
});

test("S9: Linux's default route is the one of the lowest metric, and not a VPN's half of the world", () => {
  const row = (name, destination, metric, mask) => [name, destination, "0", "0003", 0, 0, metric, mask, 0].join("\t");
  const [head, all] = ["Iface\tDestination\tGateway \tFlags\tRefCnt\tUse\tMetric\tMask\t\tMTU", "00000000"];
  const rows = [row("tun0", all, 0, "00000080"), row("wlan0", all, 600, all), row("eth0", all, 100, all)];
  expect(defaultInterface([head, ...rows, ""].join("\n"))).toBe("eth0");
  expect(defaultInterface(`${head}\n`)).toBeUndefined();
});

test.runIf(process.platform === "linux")("finding this computer's addresses opens no socket", async () => {
  const opening = vi.spyOn(dgram, "createSocket").mockImplementation(() => expect.unreachable());
  onTestFinished(() => opening.mockRestore());
  await findAddresses();
  expect(opening).not.toHaveBeenCalled();
});

test("S9: with no internet the offer leads with the Wi-Fi, stays small, and another address can be chosen", async () => {
  const computer = await startComputer();
  const { url, offer, addresses } = await computer.createOffer();
  expect(url).toMatch(/^http:\/\/192\.168\.1\.20:8765\/#/);
  // What a QR code of 41 modules holds.
  expect(url.length).toBeLessThanOrEqual(134);
  expect(offer.addresses).toHaveLength(4);
  expect(addresses).toHaveLength(7);
  expect(computer.listener.openToNetwork).toHaveBeenCalled();

  const chosen = await computer.createOffer({ host: "Desk.Example:9000" });
  expect(chosen.offer.addresses.slice(0, 2)).toEqual(["http://desk.example:9000", "http://192.168.1.20:8765"]);
  expect(["desk.example", "other.example"].map(computer.devices.knowsHost)).toEqual([true, false]);
});

test("S9: with no address that a phone could reach, the bridge says so and names the ways out", async () => {
  const computer = await startComputer(VIRTUAL);
  await expect(computer.createOffer()).rejects.toThrow(/failed_precondition.*100\.64\.0\.7.*--host.*compa open/);
  expect((await computer.createOffer({ thisComputer: true })).offer.addresses).toEqual(["http://127.0.0.1:8765"]);
  expect(computer.listener.openToNetwork).not.toHaveBeenCalled();
  expect((await computer.createOffer({ host: "100.64.0.7" })).url).toMatch("http://100.64.0.7:8765/#");
});

test("a host that is not a name or an address is refused with an example", async () => {
  const computer = await startComputer();
  const hosts = ["a b", "http://desk", "desk/x", "a@b", "desk:0", "desk:70000", "0.0.0.0", "1.2.3.400", "a\nb", "[:]"];
  for (const host of [...hosts, "x".repeat(100_000)]) {
    await expect(computer.createOffer({ host })).rejects.toThrow(/invalid_argument.*--host 192/);
  }
  expect((await computer.createOffer({ host: "[fd00::1]:81" })).offer.addresses[0]).toBe("http://[fd00::1]:81");
});

test("a peer's network is our own subnet when it shares that, however wide", () => {
  const interfaces = { wlan0: nic("10.0.1.2", { netmask: "255.255.0.0" }) };
  const network = (remote: string) => networkOf(remote, "10.0.1.2", interfaces);
  expect(network("10.0.200.9")).toBe(network("10.0.3.4"));
  expect(network("10.1.3.4")).not.toBe(network("10.0.3.4"));
});

test("a plain-HTTP pairing works only from the network where it was made; native and HTTPS ones from any", async () => {
  const computer = await startComputer();
  const page = "http://192.168.1.20:8765";
  const pairAtHome = async (origin?: string) =>
    pair((await computer.createOffer()).offer, "Phone", computer.from("192.168.1.50", origin));
  expect(computer.devices.wantsNetwork()).toBe(false);
  const plain = await pairAtHome(page);
  expect(computer.devices.wantsNetwork()).toBe(true);
  await openPhone(plain, computer.from("::ffff:192.168.1.51", page)).becomes("online");
  await openPhone(plain, computer.from("10.9.9.9")).becomes("wrong-network");
  for (const origin of [undefined, "https://desk.example"]) {
    const phone = openPhone(await pairAtHome(origin), computer.from("10.9.9.9", origin));
    expect((await phone.becomes("online")).device).toMatchObject({ plainHttp: false, driveUntil: 0 });
  }
});

test("the network stays wanted for a month after the last device has expired, so that it can be told", async () => {
  const computer = await startComputer();
  const wifi = computer.from("192.168.1.50", "http://192.168.1.20:8765");
  const pairing = await pair((await computer.createOffer()).offer, "Phone", wifi);
  computer.clock.now += 8 * DAY_MS;
  expect([computer.devices.any(), computer.devices.wantsNetwork()]).toEqual([false, true]);
  await openPhone(pairing, wifi).becomes("expired");
  computer.clock.now += 30 * DAY_MS;
  expect(computer.devices.wantsNetwork()).toBe(false);
});

test("an offer for this computer, and its pairing, work from loopback only", async () => {
  const computer = await startComputer();
  const { offer } = await computer.createOffer({ thisComputer: true });
  await expect(pair(offer, "Phone", computer.from("192.168.1.50"))).rejects.toThrow("from this network");
  const pairing = await pair(offer, "Browser", computer.from("127.0.0.1", "http://127.0.0.1:8765"));
  await openPhone(pairing, computer.from("192.168.1.50")).becomes("wrong-network");
  expect([computer.devices.any(), computer.devices.wantsNetwork()]).toEqual([true, false]);
});

test("a bystander who repeats a link's requests does not disturb it", async () => {
  const computer = await startComputer();
  const [owner, bystander] = [computer.from("192.168.1.50"), computer.from("192.168.1.66")];
  const post = vi.fn(owner.post);
  const phone = openPhone(await pair((await computer.createOffer()).offer, "Phone", owner), { ...owner, post });
  await phone.becomes("online");
  const [[open], [send]] = post.mock.calls;
  for (let count = 0; count < 5; count++) await new Promise((chunk) => bystander.post({ ...open, chunk, done() {} }));
  expect(await new Promise((done) => bystander.post({ ...send, done }))).toBe(false);
  await phone.connection.setAway(true);
  expect(post).toHaveBeenCalledTimes(3);
});

test("failed handshakes are limited for their own address only, logged once, and forgiven in time", async () => {
  const computer = await startComputer();
  const { offer } = await computer.createOffer();
  const noisy = computer.from("192.168.1.66");
  const guess = () => pair({ ...offer, addresses: offer.addresses.slice(0, 1), secret: randomBytes(16) }, "", noisy);
  for (let count = 0; count < 30; count++) await expect(guess()).rejects.toThrow("has been used");
  await expect(pair(offer, "Phone", noisy)).rejects.toThrow("Too many attempts");
  expect(computer.log.problems).toHaveLength(2);

  const pairing = await pair(offer, "Phone", computer.from("192.168.1.50"));
  computer.clock.now += 2000;
  for (let count = 0; count < 40; count++) await openAndClose(pairing, noisy);
  expect(computer.log.problems).toHaveLength(2);
});

test("a native app learns new Wi-Fi addresses in the tunnel, and finds a moved bridge on its own subnet", async () => {
  const interfaces = { wlan0: nic("192.168.1.20") };
  const computer = await startComputer(interfaces);
  const wifi = computer.from("192.168.1.50");
  const dialled = new Set<string>();
  let reachedAt = "192.168.1.20";
  const post = (posting) => {
    const { hostname } = new URL(posting.url);
    dialled.add(hostname);
    // What the HTTP server makes of the bridge's refusal.
    if (hostname === reachedAt && posting.body.length === 0) queueMicrotask(() => posting.answered(404));
    else if (hostname === reachedAt) return wifi.post(posting);
    else queueMicrotask(() => posting.done(false));
    return () => {};
  };
  const runtime = (own: string) => ({ ...wifi, post, ownAddress: async () => own });
  const first = openPhone(await pair((await computer.createOffer()).offer, "Phone", wifi), runtime("192.168.1.50"));
  await first.becomes("online");
  interfaces.eth0 = nic("10.1.0.5");
  computer.clock.now += 15_000;
  await first.connection.setAway(true);
  const { pairing } = await first.until((view) => view.pairing?.addresses.includes("http://10.1.0.5:8765"));
  expect(pairing.addresses).toContainEqual(expect.stringMatching(/\.local:8765$/));
  first.connection.close();

  reachedAt = "192.168.1.231";
  for (const elsewhere of ["192.168.44.7", "100.70.1.2"]) {
    const phone = openPhone(pairing, runtime(elsewhere));
    await phone.becomes("offline");
    phone.connection.close();
  }
  expect(dialled.size).toBe(pairing.addresses.length);
  const found = await openPhone(pairing, runtime("192.168.1.50")).becomes("online");
  expect(found.pairing.addresses[0]).toBe("http://192.168.1.231:8765");
  expect([...dialled].filter((host) => !host.startsWith("192.168.1."))).toHaveLength(2);
});

async function openAndClose(pairing, runtime): Promise<void> {
  const phone = openPhone(pairing, runtime);
  await phone.becomes("online");
  phone.connection.close();
}
