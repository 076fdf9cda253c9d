// Shows one computer's Web Pushes, and carries their Allow and Deny through the tunnel.
import { create, fromJsonString } from "@bufbuild/protobuf";
import { Connection, describeError, describeOutcome } from "@compa/client";
import { InboxService } from "@compa/proto/inbox";
import { Channel, PushService, type WebPushMessage, WebPushMessageSchema } from "@compa/proto/push";
import { computerOf, endpointOf, type Shown, type WorkerMessage, workerPairings } from "../worker-link.ts";

declare const self: ServiceWorkerGlobalScope;
declare const Notification: { maxActions?: number };

/** A browser gives a worker only so long, and an answer must not arrive when nobody expects it any more. */
const LINK_WITHIN_MS = 15_000;
const ACTIONS = [
  { action: "allow", title: "Allow" },
  { action: "deny", title: "Deny" },
];

const computer = computerOf(self.registration.scope) ?? "";
const appUrl = new URL(".", self.location.href).href;

function read(data: PushMessageData | null): WebPushMessage {
  try {
    const message = fromJsonString(WebPushMessageSchema, data?.text() ?? "", { ignoreUnknownFields: true });
    if (message.title) return message;
  } catch {
    // Every push must show something, or the browser ends the subscription.
  }
  return create(WebPushMessageSchema, { title: "Code Compa", body: "Something needs you. Open the app." });
}

function show(title: string, body: string, data: Shown, about: string): Promise<void> {
  const options = {
    body,
    data,
    tag: `${computer}:${about}`,
    renotify: true,
    icon: `${appUrl}icon-192.png`,
    badge: `${appUrl}badge.png`,
    actions: data.quickAnswer ? ACTIONS : [],
  };
  return self.registration.showNotification(title, options);
}

async function pages(): Promise<WindowClient[]> {
  const all = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  return all.filter(({ url }) => url.startsWith(appUrl));
}

async function showPush({ title, body, requests, session, quickAnswer }: WebPushMessage): Promise<void> {
  const [pairing, computers = 0] = await Promise.all([workerPairings.get(computer), workerPairings.count()]).catch(
    () => [],
  );
  const mayAnswer = pairing && (Notification.maxActions ?? 0) >= ACTIONS.length;
  const named = pairing && computers > 1 ? `${title} on ${pairing.computer}` : title;
  const about = requests.length > 1 ? "several" : (requests[0] ?? session);
  await show(named, body, { requests, session, quickAnswer: mayAnswer ? quickAnswer : undefined }, about);
  for (const page of await pages()) page.postMessage({ kind: "shown", computer } satisfies WorkerMessage);
}

async function withConnection<Result>(use: (connection: Connection) => Promise<Result>): Promise<Result> {
  const pairing = await workerPairings.get(computer);
  if (!pairing) throw new Error("This device is no longer paired with that computer. Open the app.");
  const runtime = {
    fetch: fetch.bind(self),
    randomBytes: (length: number) => crypto.getRandomValues(new Uint8Array(length)),
    pageOrigin: self.location.origin,
  };
  const connection = new Connection(pairing, runtime, () => {});
  const late = new Promise<never>((_, reject) => {
    setTimeout(reject, LINK_WITHIN_MS, new Error("The computer did not reply. Open the app to see if it still waits."));
  });
  return Promise.race([use(connection), late]).finally(() => connection.close());
}

/** Resolves to what the person must be told, if the answer was not used. */
function answer(
  requestId: string,
  digest: string,
  optionId: string,
): Promise<[title: string, body: string] | undefined> {
  const given = { requestId, digest, optionId, key: crypto.randomUUID() };
  return withConnection(async (connection): Promise<[string, string] | undefined> => {
    if ((await connection.call(InboxService.method.answer, given)).accepted) return undefined;
    return ["Too late, so your answer was not used", describeOutcome(await connection.getRequest(requestId))];
  }).catch((error) => ["Your answer was not confirmed", describeError(error)]);
}

function searchFor({ requests: [request, another], session }: Shown): string {
  if (request && !another) return `?${new URLSearchParams({ computer, request })}`;
  return session ? `?${new URLSearchParams({ screen: "sessions", computer, session })}` : "";
}

async function open(search: string): Promise<void> {
  const [page] = await pages();
  page?.postMessage({ kind: "tapped", search } satisfies WorkerMessage);
  await (page ? page.focus() : self.clients.openWindow(appUrl + search));
}

async function act({ notification, action }: NotificationEvent): Promise<void> {
  const shown: Shown = notification.data;
  const { quickAnswer, requests } = shown;
  const [request] = requests;
  notification.close();
  const option = action === "allow" ? quickAnswer?.allowOption : action === "deny" && quickAnswer?.denyOption;
  if (!option || !request || !quickAnswer) return open(searchFor(shown));
  const refusal = await answer(request, quickAnswer.digest, option);
  if (refusal) await show(...refusal, { requests, session: "" }, `refused:${request}`);
}

async function resubscribe(): Promise<void> {
  await withConnection(async (connection) => {
    const { subscription: known } = await connection.call(PushService.method.attend, {});
    if (known?.channel !== Channel.WEB_PUSH) return;
    const { key } = await connection.call(PushService.method.getWebPushKey, {});
    const options = { userVisibleOnly: true, applicationServerKey: key.slice() };
    const channel = endpointOf(await self.registration.pushManager.subscribe(options));
    await connection.call(PushService.method.subscribe, { channel });
  });
}

self.addEventListener("install", () => void self.skipWaiting());
self.addEventListener("push", (event) => event.waitUntil(showPush(read(event.data))));
self.addEventListener("notificationclick", (event) => event.waitUntil(act(event)));
self.addEventListener("pushsubscriptionchange", (event) => event.waitUntil(resubscribe()));
