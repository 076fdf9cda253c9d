import { execFileSync } from "node:child_process";
import { createHash, generateKeyPairSync } from "node:crypto";
import { mkdtempSync, writeFileSync } from "node:fs";
import { isIP } from "node:net";
import { join } from "node:path";

const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
const spki = createHash("sha256")
  .update(publicKey.export({ type: "spki", format: "der" }))
  .digest("base64");

/** Makes Chromium trust the certificates below, and no others. Unlike ignoring errors, it allows service workers. */
export const TRUST_FLAG = `--ignore-certificate-errors-spki-list=${spki}`;

/** A self-signed certificate for a name or an address, as two PEM files under `parent`. */
export function makeCertificate(parent, host) {
  const folder = mkdtempSync(join(parent, "tls-"));
  const [cert, key] = [join(folder, "cert.pem"), join(folder, "key.pem")];
  writeFileSync(key, privateKey.export({ type: "pkcs8", format: "pem" }));
  const name = `subjectAltName=${isIP(host) ? "IP" : "DNS"}:${host}`;
  execFileSync("openssl", ["req", "-x509", "-key", key, "-out", cert, "-subj", `/CN=${host}`, "-addext", name]);
  return { cert, key };
}
