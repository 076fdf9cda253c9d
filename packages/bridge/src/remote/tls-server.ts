import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import type { RequestListener } from "node:http";
import { createServer, type Server } from "node:https";
import { isIP } from "node:net";
import { createSecureContext } from "node:tls";
import { refusal } from "@compa/local/refusal";
import type { CertificateFiles } from "@compa/proto/https";
import { ConnectError } from "@connectrpc/connect";
import type { Log } from "../log.ts";
import { EVERYWHERE, KEEP_ALIVE_MS, MAX_CONNECTIONS } from "../server/listener.ts";

const MAX_PEM_BYTES = 1024 * 1024;
const HANDSHAKE_WITHIN_MS = 15_000;

function attempt<Result>(work: () => Result, otherwise: string): Result {
  try {
    return work();
  } catch {
    throw refusal(otherwise);
  }
}

function readPem(file: string): string {
  const unreadable = `Cannot read ${file}. Check the path, and that it is a PEM file which you may read.`;
  const stats = attempt(() => statSync(file), unreadable);
  if (!stats.isFile() || stats.size > MAX_PEM_BYTES) throw refusal(unreadable);
  return attempt(() => readFileSync(file, "utf8"), unreadable).replace(/^\uFEFF/, "");
}

/** Throws an error with the next step unless a browser could accept these files for that host. */
function readCertificate(files: CertificateFiles, hostname: string): { cert: string; key: string } {
  const pair = { cert: readPem(files.certificate), key: readPem(files.key) };
  const leaf = attempt(
    () => new X509Certificate(pair.cert),
    `${files.certificate} holds no certificate. Give the full chain, in PEM.`,
  );
  attempt(() => createSecureContext(pair), `${files.key} is not that certificate's key, in PEM and with no password.`);
  if (!(isIP(hostname) ? leaf.checkIP(hostname) : leaf.checkHost(hostname))) {
    throw refusal(
      `The certificate is not for ${hostname}. Give --host one of its names: ${leaf.subjectAltName ?? "none"}.`,
    );
  }
  if (Date.parse(leaf.validTo) < Date.now()) {
    throw refusal(`The certificate expired on ${leaf.validTo}. Renew it, then run "compa restart".`);
  }
  return pair;
}

function stampOf({ certificate, key }: CertificateFiles): string {
  return [certificate, key].map((file) => statSync(file).mtimeMs).join();
}

/** Serves the origin's port with the owner's certificate, and takes up a renewed one by itself. */
export async function listenWithTls(
  origin: URL,
  files: CertificateFiles,
  handler: RequestListener,
  log: Log,
): Promise<Server> {
  const timeouts = { keepAliveTimeout: KEEP_ALIVE_MS, handshakeTimeout: HANDSHAKE_WITHIN_MS };
  const server = createServer({ ...readCertificate(files, origin.hostname), ...timeouts }, handler);
  server.maxConnections = MAX_CONNECTIONS;
  let stamp = stampOf(files);
  server.prependListener("connection", () => {
    try {
      if (stamp === stampOf(files)) return;
      stamp = stampOf(files);
      server.setSecureContext(readCertificate(files, origin.hostname));
    } catch (error) {
      // Files that are missing fail above for every connection, and the one in use still works.
      if (error instanceof ConnectError) log.warn(`Kept the previous certificate. ${error.rawMessage}`);
    }
  });
  const port = Number(origin.port || 443);
  await once(server.listen(port, EVERYWHERE), "listening").catch(() => {
    throw refusal(`Port ${port} is taken or not allowed. Choose another with --host ${origin.hostname}:PORT.`);
  });
  server.on("error", (error) => log.error("Could not accept a connection", error));
  return server;
}
