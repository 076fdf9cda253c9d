// The offline shell: the app opens with no server in reach, and says itself what is missing.
declare const self: ServiceWorkerGlobalScope;
/** Filled in by the build. A change in any file changes this script, so the browser installs it anew. */
declare const SHELL: { version: string; files: string[] };

const PAGE_WAIT_MS = 3000;
const PREFIX = `compa-shell ${self.registration.scope} `;
const CACHE = PREFIX + SHELL.version;

const page = self.registration.scope;
const files = new Set(SHELL.files.map((file) => new URL(file, page).href));

async function install(): Promise<void> {
  const cache = await caches.open(CACHE);
  await cache.addAll([new Request(page, { cache: "no-cache" }), ...files]);
  await self.skipWaiting();
}

async function activate(): Promise<void> {
  for (const name of await caches.keys()) if (name.startsWith(PREFIX) && name !== CACHE) await caches.delete(name);
  await self.clients.claim();
}

function stored(url: string): Promise<Response | undefined> {
  return caches.match(url, { cacheName: CACHE, ignoreVary: true });
}

/** The server's page comes first, so an upgrade shows at the next load. */
async function freshPage(request: Request): Promise<Response> {
  const fetching = fetch(request);
  const late = new Promise<undefined>((resolve) => setTimeout(resolve, PAGE_WAIT_MS));
  const fresh = await Promise.race([fetching.catch(() => undefined), late]);
  return fresh && fresh.status < 500 ? fresh : ((await stored(page)) ?? fetching);
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method !== "GET") return;
  if (request.mode === "navigate" && request.url.split(/[?#]/)[0] === page) event.respondWith(freshPage(request));
  else if (files.has(request.url)) event.respondWith(stored(request.url).then((copy) => copy ?? fetch(request)));
});

export {};
