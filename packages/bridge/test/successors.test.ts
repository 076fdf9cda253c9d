import { join } from "node:path";
import { pair, parseOffer } from "@compa/client";
import { nodeRuntime } from "@compa/client/node-runtime";
import { Scope } from "@compa/proto/device";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, test } from "vitest";
import { DEVICES_GRANTS, DEVICES_TABLE } from "../src/devices/schema.ts";
import { DeviceStore } from "../src/devices/store.ts";
import { openPhone, pairPhone } from "./devices-rig.ts";
import { scratchFolder, startTestBridge } from "./harness.ts";
import { addRelay, offerUrl, page, pairFrom } from "./routes-rig.ts";

const HOUR_MS = 3_600_000;
const idOf = (phone): string => phone.connection.view.device.id;
const listed = async (bridge) => (await bridge.owner.devices.listDevices({})).devices.map(({ id }) => id);
const succeed = async (phone, runtime = nodeRuntime) =>
  pairFrom((await phone.connection.createSuccessorOffer()).url, runtime);

test("S12: a successor pairs from a link that works once and briefly, and gets just what its maker has", async () => {
  const bridge = await startTestBridge();
  const workspaces = [scratchFolder()];
  const tab = await pairFrom(await offerUrl(bridge, { scope: Scope.ANSWER, workspaces, name: "Ada" }), nodeRuntime);
  const replaced = await tab.connection.createSuccessorOffer();
  const { url } = await tab.connection.createSuccessorOffer();
  expect(url).not.toContain(tab.pairing.secretKey);
  const installed = await pairFrom(url, nodeRuntime, "The owner");
  const inherited = { name: "Ada", scope: Scope.ANSWER, workspaces, successorOf: idOf(tab) };
  expect(installed.connection.view.device).toMatchObject(inherited);
  const late = await tab.connection.createSuccessorOffer();
  bridge.advance(120_000);
  for (const spent of [replaced.url, url, late.url]) {
    await expect(pair(parseOffer(spent), "Phone", nodeRuntime)).rejects.toThrow("used or has expired");
  }

  await bridge.restart();
  expect((await bridge.owner.devices.listDevices({})).devices[1]).toMatchObject(inherited);
  const elsewhere = await bridge.ask("make theirs");
  const { request } = await bridge.ask("make ours", { workspace: join(workspaces[0], "web") });
  expect((await installed.shows(request)).inbox.pending).toHaveLength(1);
  await expect(installed.connection.answer(elsewhere.request, { optionId: "allow" })).rejects.toThrow();
  await installed.connection.answer(request, { optionId: "allow" });
  expect(JSON.stringify((await bridge.status(request)).answer)).toContain("Ada");
});

test("a plain-HTTP page's successor keeps its cuts and its clock, whatever it claims to be", async () => {
  const bridge = await startTestBridge();
  const relay = await addRelay(bridge);
  const tab = await pairFrom(await offerUrl(bridge, { direct: true }), page(bridge.url));
  const { driveUntil } = tab.connection.view.device;
  bridge.advance(13 * HOUR_MS);
  const { url } = await tab.connection.createSuccessorOffer();
  expect(url).toMatch(`${bridge.url}/#`);
  await expect(pairFrom(url, page(relay.url))).rejects.toThrow("from this network");
  const native = await pairFrom(url, nodeRuntime);
  expect(native.connection.view.device).toMatchObject({ plainHttp: true, scope: Scope.ANSWER, driveUntil });
});

test("a plain-HTTP page moves to the relay only with the desk's leave, which counts once", async () => {
  const bridge = await startTestBridge();
  const tab = await pairFrom(await offerUrl(bridge), page(bridge.url));
  const relay = await addRelay(bridge);
  const { appUrl } = await tab.until((view) => view.appUrl);
  const move = () => tab.connection.createSuccessorOffer({ origin: appUrl });
  const refused = `compa devices move ${idOf(tab)}`;
  await expect(move()).rejects.toThrow(refused);
  await bridge.owner.devices.allowMove({ id: idOf(tab) });
  bridge.advance(600_000);
  await expect(move()).rejects.toThrow(refused);

  await bridge.owner.devices.allowMove({ id: idOf(tab) });
  const { url } = await move();
  expect(url).toMatch(`${relay.url}/#`);
  const offer = { ...parseOffer(url), addresses: [] };
  const { device, route } = await openPhone(await pair(offer, "Phone", nodeRuntime)).becomes("online");
  expect([device.plainHttp, device.driveUntil, route]).toEqual([false, 0, "relay"]);
  await expect(move()).rejects.toThrow(refused);
});

test("revoking a device ends its open offer and all who descend from it, even after it has unpaired itself", async () => {
  const bridge = await startTestBridge();
  const [lost, other] = [await pairPhone(bridge), await pairPhone(bridge)];
  const child = await succeed(lost);
  const grandchild = await succeed(child);
  const { url } = await grandchild.connection.createSuccessorOffer();
  await child.connection.unpair();
  await lost.connection.unpair();
  const { revoked } = await bridge.owner.devices.revokeDevice({ id: idOf(lost) });
  expect(revoked.map(({ id }) => id)).toEqual([idOf(grandchild)]);
  await grandchild.becomes("removed");
  await expect(pairFrom(url, nodeRuntime)).rejects.toThrow("used or has expired");
  expect(await listed(bridge)).toEqual([idOf(other)]);

  const heir = await succeed(other);
  const { keptSuccessors } = await bridge.owner.devices.revokeDevice({ id: idOf(other), keepSuccessors: true });
  expect([keptSuccessors.map(({ id }) => id), await listed(bridge)]).toEqual([[idOf(heir)], [idOf(heir)]]);
});

test("one pairing cannot fill the list with successors", async () => {
  const bridge = await startTestBridge();
  let phone = await pairPhone(bridge);
  for (let count = 0; count < 8; count++) phone = await succeed(phone);
  await expect(succeed(phone)).rejects.toThrow("compa pair");
});

test("a device that release 0.1.0 stored reaches every workspace, and succeeds nobody", () => {
  const database = new DatabaseSync(":memory:");
  database.exec(
    `${DEVICES_TABLE} INSERT INTO devices VALUES ('ab', 'id', 'Pixel', 3, 1, 2, 1, 0, '', 1); ${DEVICES_GRANTS}`,
  );
  expect(new DeviceStore(database).all()).toMatchObject([
    { name: "Pixel", scope: Scope.DRIVE, workspaces: [], ancestors: [] },
  ]);
});
