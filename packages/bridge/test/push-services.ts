// One local server that behaves as ntfy, a Web Push service (RFC 8030, 8291, 8292) and Expo are documented to.
import { createDecipheriv, createECDH, createPublicKey, hkdfSync, randomBytes, randomUUID, verify } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";

const MAX_BYTES = 4096;

function decrypt(body, { curve, auth }) {
  const [salt, keyEnd] = [body.subarray(0, 16), 21 + body[20]];
  const senderKey = body.subarray(21, keyEnd);
  const info = Buffer.concat([Buffer.from("WebPush: info\0"), curve.getPublicKey(), senderKey]);
  const material = hkdfSync("sha256", curve.computeSecret(senderKey), auth, info, 32);
  const derive = (name, length) =>
    Buffer.from(hkdfSync("sha256", material, salt, `Content-Encoding: ${name}\0`, length));
  const decipher = createDecipheriv("aes-128-gcm", derive("aes128gcm", 16), derive("nonce", 12));
  decipher.setAuthTag(body.subarray(-16));
  const padded = Buffer.concat([decipher.update(body.subarray(keyEnd, -16)), decipher.final()]);
  return padded.subarray(0, padded.lastIndexOf(2)).toString();
}

function hasValidVapid(authorization, serverKey, origin) {
  const [, header, claims, signature, key] =
    /^vapid t=([\w-]+)\.([\w-]+)\.([\w-]+), ?k=([\w-]+)$/.exec(authorization) ?? [];
  if (key !== serverKey.toString("base64url")) return false;
  const [x, y] = [serverKey.subarray(1, 33), serverKey.subarray(33)].map((half) => half.toString("base64url"));
  const publicKey = createPublicKey({ format: "jwk", key: { kty: "EC", crv: "P-256", x, y } });
  const signer = { key: publicKey, dsaEncoding: "ieee-p1363" };
  const { aud, exp, sub } = JSON.parse(Buffer.from(claims, "base64url"));
  const left = exp - Date.now() / 1000;
  const signed = verify("sha256", Buffer.from(`${header}.${claims}`), signer, Buffer.from(signature, "base64url"));
  return signed && aud === origin && left > 0 && left <= 86_400 && /^(https:|mailto:)/.test(sub);
}

/** `pushes` are those that it took, and `attempts` counts all calls. `tls` is `{ cert, key }`. */
export async function startPushService({ host = "127.0.0.1", tls } = {}) {
  const browsers = new Map();
  const refusals = [];
  const service = {
    url: "",
    pushes: [],
    attempts: 0,
    /** Expo's error for each ticket from now on, and for each receipt. */
    ticketError: undefined,
    receiptError: undefined,
    refuseNext: (status, headers = {}) => refusals.push({ status, headers }),
    /** A browser's subscription, bound to one VAPID key. */
    subscribe(serverKey) {
      const [path, curve, auth] = [`/push/${randomUUID()}`, createECDH("prime256v1"), randomBytes(16)];
      const p256dh = curve.generateKeys("base64url");
      browsers.set(path, { curve, auth, serverKey: Buffer.from(serverKey) });
      return { url: service.url + path, p256dh, auth: auth.toString("base64url") };
    },
    /** Waits for the push of that number, counted from 1. */
    async push(number) {
      await expect.poll(() => service.pushes.length, { timeout: 40_000, interval: 10 }).toBeGreaterThanOrEqual(number);
      return service.pushes[number - 1];
    },
  };

  const verdict = (error, id) =>
    error ? { status: "error", message: error, details: { error } } : { status: "ok", id };
  function respond({ url: path, headers }, body) {
    const take = (push) => service.pushes.push({ path, headers, body, ...push });
    if (body.length > MAX_BYTES) return [413];
    if (path === "/--/api/v2/push/getReceipts") {
      return [200, { data: Object.fromEntries(JSON.parse(body).ids.map((id) => [id, verdict(service.receiptError)])) }];
    }
    if (path === "/--/api/v2/push/send") {
      const messages = JSON.parse(body);
      if (!service.ticketError) for (const message of messages) take({ message });
      return [200, { data: messages.map(() => verdict(service.ticketError, randomUUID())) }];
    }
    if (/^\/[\w-]{1,64}$/.test(path)) {
      take({ text: body.toString() });
      return [200, { event: "message" }];
    }
    const browser = browsers.get(path);
    if (!browser) return [404];
    if (!/^\d+$/.test(headers.ttl) || headers["content-encoding"] !== "aes128gcm") return [400];
    if (!hasValidVapid(headers.authorization, browser.serverKey, service.url)) return [403];
    const text = decrypt(body, browser);
    take({ text, message: JSON.parse(text) });
    return [201];
  }

  async function handle(request, response) {
    const body = await buffer(request);
    service.attempts++;
    const refusal = refusals.shift();
    const [status, reply] = refusal ? [refusal.status] : respond(request, body);
    response.writeHead(status, refusal?.headers).end(JSON.stringify(reply));
  }
  const server = tls ? createSecureServer(tls, handle) : createServer(handle);
  await once(server.listen(0, host), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  service.url = `${tls ? "https" : "http"}://${host}:${server.address().port}`;
  return service;
}
