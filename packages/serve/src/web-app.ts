import { promises as fs } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { extname, join } from "node:path";

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  // Only the app's own script can make a blob: address, which it does for pictures that came through the tunnel.
  "img-src 'self' blob:",
  "font-src 'self'",
  "manifest-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");

const HEADERS = {
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  vary: "accept-encoding",
};

/** An HTTPS page may reach any bridge or relay over HTTPS. Only its own policy hangs on the header, so anyone may send it. */
function headersFor({ socket, headers }: IncomingMessage): Record<string, string> {
  const secure = "encrypted" in socket || headers["x-forwarded-proto"]?.includes("https");
  return { ...HEADERS, "content-security-policy": `${POLICY}; connect-src 'self'${secure ? " https:" : ""}` };
}

const TYPES = new Map([
  [".html", "text/html; charset=utf-8"],
  [".js", "text/javascript; charset=utf-8"],
  [".css", "text/css; charset=utf-8"],
  [".svg", "image/svg+xml"],
  [".png", "image/png"],
  [".webmanifest", "application/manifest+json"],
]);

/** The build stores each file compressed beside itself. Best first. */
const ENCODINGS = [
  { suffix: ".br", name: "br" },
  { suffix: ".gz", name: "gzip" },
  { suffix: "", name: undefined },
];

/** No segment starts with a dot, and nothing is escaped, so no path can leave the app's folder. */
const SAFE_PATH = /^(?:\/[\w-][\w.-]*)*\/?$/;

const beingSent = new Map<string, { body: Promise<Buffer | undefined>; readers: number }>();

/** One copy for all the responses that are under way, so that clients that do not read cost no more than the app. */
async function read(file: string, response: ServerResponse): Promise<Buffer | undefined> {
  const entry = beingSent.get(file) ?? { body: fs.readFile(file).catch(() => undefined), readers: 0 };
  beingSent.set(file, entry);
  entry.readers++;
  const release = (): void => void (--entry.readers === 0 && beingSent.delete(file));
  const body = await entry.body;
  if (body && response.socket?.destroyed === false) response.once("close", release);
  else release();
  return body;
}

export async function serveWebApp(root: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
  if (request.method !== "GET" && request.method !== "HEAD") {
    response.writeHead(405, { allow: "GET, HEAD" }).end();
    return;
  }
  const [path = ""] = (request.url ?? "").split("?");
  const file = extname(path) ? path : "/index.html";
  const type = SAFE_PATH.test(path) && TYPES.get(extname(file));
  const accepted = request.headers["accept-encoding"]?.split(",").map((name) => name.trim()) ?? [];
  for (const { suffix, name } of type ? ENCODINGS : []) {
    if (name && !accepted.includes(name)) continue;
    const body = await read(join(root, file + suffix), response);
    if (!body || !type) continue;
    response.writeHead(200, {
      ...headersFor(request),
      ...(name && { "content-encoding": name }),
      "content-type": type,
      "content-length": body.length,
      "cache-control": file.startsWith("/assets/") ? "max-age=31536000, immutable" : "no-cache",
    });
    response.end(body);
    return;
  }
  response.writeHead(404, { ...headersFor(request), "content-type": "text/plain; charset=utf-8" }).end("Not found.\n");
}
