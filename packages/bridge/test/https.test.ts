import { once } from "node:events";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { request as plainRequest } from "node:http";
import { request as secureRequest } from "node:https";
import { createServer } from "node:net";
import { pair } from "@compa/client";
import { nodeRuntime } from "@compa/client/node-runtime";
import { readToken } from "@compa/local/home";
import { expect, test } from "vitest";
import { makeCertificate } from "../../../e2e/support/certificate.ts";
import { makeOffer } from "./devices-rig.ts";
import { scratchFolder, startTestBridge } from "./harness.ts";

const OPEN = "/codecompa.v1.TunnelService/Open";
const SCRIPT_CALL = "/codecompa.v1.CompanionService/RespondToIntervention";

async function visit(url: string, options = {}) {
  const request = (url.startsWith("https") ? secureRequest : plainRequest)(url, { agent: false, ...options }).end();
  const [response] = await once(request, "response");
  return response.resume();
}

async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

const connectSources = ({ headers }): string => /connect-src ([^;]*)/.exec(headers["content-security-policy"])[1];

test("the owner's certificate is checked, outlasts a restart, is renewed in place, and opens only the tunnel to other pages", async () => {
  const bridge = await startTestBridge();
  const folder = scratchFolder();
  const { cert, key } = makeCertificate(folder, "127.0.0.1");
  const origin = `https://127.0.0.1:${await freePort()}`;
  const set = (certificate: string, keyFile: string, at = origin) =>
    bridge.owner.https.setHttps({
      https: { origin: at, kind: { case: "files", value: { certificate, key: keyFile } } },
    });
  // As a Windows editor saves it.
  const ca = readFileSync(cert, "utf8");
  writeFileSync(cert, `\uFEFF${ca.replaceAll("\n", "\r\n")}`);
  await set(cert, key);
  await expect(set(folder, key)).rejects.toThrow("Cannot read");
  await expect(set(key, key)).rejects.toThrow("holds no certificate");
  await expect(set(cert, cert)).rejects.toThrow("not that certificate's key");
  await expect(set(cert, key, "https://desk.example:8443")).rejects.toThrow(/not for desk.example.*127.0.0.1/);
  await expect(set(cert, key, "https://a/b")).rejects.toThrow("--host desk.example");
  await expect(set(cert, key, `https://127.0.0.1:${bridge.port}`)).rejects.toThrow("is taken");
  expect(connectSources(await visit(origin, { ca }))).toBe("'self' https:");
  expect(connectSources(await visit(bridge.url))).toBe("'self'");

  await bridge.restart();
  expect((await makeOffer(bridge, { host: "" })).url).toMatch(`${origin}/#`);
  const preflight = async (url: string, from: string) =>
    (await visit(url, { ca, method: "OPTIONS", headers: { origin: from } })).headers["access-control-allow-origin"];
  expect(await preflight(origin + OPEN, "https://me.example")).toBe("*");
  expect(await preflight(origin + OPEN, "http://me.example")).toBeUndefined();
  expect(await preflight(origin + SCRIPT_CALL, "https://me.example")).toBeUndefined();
  expect(await preflight(bridge.url + OPEN, "https://me.example")).toBeUndefined();

  copyFileSync(makeCertificate(folder, "127.0.0.1").cert, cert);
  const renewed = { ca: readFileSync(cert) };
  expect((await visit(origin, renewed)).statusCode).toBe(200);
  writeFileSync(cert, "half a file");
  expect((await visit(origin, renewed)).statusCode).toBe(200);
  await bridge.restart();
  expect((await bridge.owner.https.getHttps({})).problem).toContain("holds no certificate");
  await set(makeCertificate(folder, "127.0.0.1").cert, key);
  await bridge.owner.https.setHttps({});
  await expect(visit(origin)).rejects.toThrow("ECONNREFUSED");
});

test("what Tailscale forwards is served under its name, and is never this computer", async () => {
  const bridge = await startTestBridge();
  const host = "desk.tail1234.ts.net";
  const forwarded = { "x-forwarded-for": "100.64.0.9", "x-forwarded-proto": "https" };
  const page = () => visit(bridge.url, { headers: { ...forwarded, host } });
  expect((await page()).statusCode).toBe(403);
  const kind = { case: "tailscalePort", value: bridge.port };
  await bridge.owner.https.setHttps({ https: { origin: `https://${host}`, kind } });
  expect(connectSources(await page())).toBe("'self' https:");

  const authorization = `Bearer ${readToken(bridge.home.ownerToken)}`;
  const asScript = await visit(bridge.url + SCRIPT_CALL, { method: "POST", headers: { ...forwarded, authorization } });
  expect(asScript.statusCode).toBe(403);
  const { offer } = await makeOffer(bridge, { host: "", thisComputer: true });
  const viaTailscale = (url, init) => fetch(url, { ...init, headers: { ...init.headers, ...forwarded } });
  const runtime = { ...nodeRuntime, post: undefined, fetch: viaTailscale };
  await expect(pair(offer, "Phone", runtime)).rejects.toThrow("from this network");

  await bridge.owner.https.setHttps({});
  expect((await page()).statusCode).toBe(403);
});
