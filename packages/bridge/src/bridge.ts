import type { Home } from "@compa/local/home";
import { BridgeService } from "@compa/proto/bridge";
import { InboxService } from "@compa/proto/inbox";
import { SessionService } from "@compa/proto/session";
import { lazy } from "@compa/serve/lazy";
import { Adapters } from "./agents/adapters.ts";
import { type Arrivals, bridgeService } from "./assembly/bridge-service.ts";
import { assembleSafety } from "./assembly/safety.ts";
import { assembleWork } from "./assembly/work.ts";
import { Audit } from "./audit/audit.ts";
import { serveDevices } from "./devices/index.ts";
import { Feed } from "./inbox/feed.ts";
import { Holds } from "./inbox/holds.ts";
import { Inbox } from "./inbox/inbox.ts";
import { inboxService } from "./inbox/inbox-service.ts";
import { Presence } from "./inbox/presence.ts";
import { RequestStore } from "./inbox/request-store.ts";
import { openDatabase } from "./journal/database.ts";
import { Journal } from "./journal/journal.ts";
import { Settings } from "./journal/settings.ts";
import { type Bridge, type Life, live } from "./life.ts";
import { Api } from "./server/api.ts";
import { Credentials } from "./server/credentials.ts";
import { Listener } from "./server/listener.ts";
import { listenLocally } from "./server/local-server.ts";
import { type SecureFront, tcpGate } from "./server/tcp-gate.ts";
import { SessionLog } from "./sessions/session-log.ts";
import { sessionService } from "./sessions/session-service.ts";
import { Sessions } from "./sessions/sessions.ts";
import type { Desktop } from "./upkeep/desktop-tools.ts";
import { WorktreeRecords } from "./worktrees/records.ts";

const UPKEEP_DELAY_MS = 1000;

export interface BridgeOptions {
  home: Home;
  /** Zero takes any free port. */
  port?: number;
  version: string;
  /** The folder of the built web app. */
  webRoot: string;
  /** The built policy/rating-thread.ts. */
  ratingThread: string;
  /** The built driven/sweeper.ts. */
  sweeper: string;
  /** The `compa` executable as it is now, for the built-in agent. It may have moved since the bridge started. */
  ownProgram?: () => string;
  now?: () => number;
  /** Without one, the bridge neither keeps the computer awake nor reads its idle time. */
  desktop?: Desktop;
  /** Called once the owner has stopped the bridge with `BridgeService.Stop`. */
  onStopped?: () => void;
  /** Called if the bridge has stopped because it could not replace a damaged database. */
  onFailed?: () => void;
}

/** Builds the parts and joins them. Each registers how it is undone with `onStop`. Returns the port. */
async function assemble(options: BridgeOptions, { log, onStop, stop }: Life): Promise<number> {
  const { home, version, webRoot, now = Date.now } = options;
  const database = await openDatabase(home.journal);
  onStop(() => database.close());
  const settings = new Settings(database);
  const journal = new Journal(database, settings, log);
  const store = new RequestStore(database);
  const audit = new Audit(database, settings, home.auditHead, log);
  onStop(() => audit.flush());
  const inbox = new Inbox(journal, store, audit, now);
  const presence = new Presence(journal, settings);
  const feed = new Feed(journal, inbox, presence);
  const api = new Api(log);
  const listener = new Listener(settings, log);
  onStop(() => listener.close());
  const worktreeRecords = new WorktreeRecords(settings);
  const originalOf = (folder: string): string | undefined => worktreeRecords.original(folder);
  const devices = serveDevices({ api, database, settings, log, now, version, originalOf, listener });
  onStop(() => devices.close());
  const whereabouts = () => ({
    away: presence.away,
    devicePaired: devices.any(),
    deviceConnected: devices.connected(),
  });
  const stopping = new AbortController();
  const { signal } = stopping;
  const core = { home, database, settings, api, log, now, signal, onStop };
  const { intake, checkpoints } = assembleSafety({
    ...core,
    inbox,
    presence,
    ratingThread: options.ratingThread,
    sessions: () => sessions,
  });
  const holds = new Holds({ inbox, log, now, whereabouts });
  const sessionLog = new SessionLog(database, log);
  onStop(() => sessionLog.close());
  onStop(() => journal.flush());
  const drive = (id: string): void => work.drive(id);
  const sessions: Sessions = new Sessions(
    { log: sessionLog, inbox, intake, checkpoints, holds, presence, now, drive },
    log,
  );
  onStop(() => sessions.stop());
  const isAway = (): boolean => presence.away;
  const guardsCritical = (): boolean => settings.get("guard") !== "off";
  const work = assembleWork({
    ...core,
    sessions,
    sessionLog,
    devices,
    checkpoints,
    worktreeRecords,
    originalOf,
    guardsCritical,
    sweeper: options.sweeper,
    ownProgram: options.ownProgram,
  });
  const adapters = new Adapters({ home, log, sessions, now, isAway, guardsCritical });
  onStop(() => adapters.stop());
  // Before the adapters, whose stopping would otherwise withdraw their requests.
  onStop(() => holds.stop());

  onStop(() => stopping.abort());
  const upkeepParts = { database, settings, inbox, presence, sessions, sessionLog, devices, log, now };
  const upkeep = lazy(async () => {
    const { Upkeep } = await import("./upkeep/upkeep.ts");
    return new Upkeep({ ...upkeepParts, desktop: options.desktop, signal });
  });
  const upkeepTimer = setTimeout(upkeep, UPKEEP_DELAY_MS).unref();
  onStop(() => clearTimeout(upkeepTimer));

  const push = lazy(async () => {
    const { servePush } = await import("./push/push-service.ts");
    await servePush(api, { ...upkeepParts, listener, originalOf, signal });
  });
  api.addLazily("PushService", push);
  if (database.prepare("SELECT 1 FROM push_subscriptions").get()) {
    push().catch((error) => log.error("Could not start the pushes", error));
  }

  const remote = lazy(async () => {
    const { serveRemote } = await import("./remote/remote-service.ts");
    await serveRemote(api, { settings, devices, log, signal });
  });
  api.addLazily("RemoteService", remote);
  // Before any device can link, since one that is welcomed with no relay forgets it.
  if (settings.get("relay")) await remote();

  const arrivals: Arrivals = { lastHookAt: {}, lastVisitAt: 0 };
  api.add(InboxService, inboxService({ inbox, intake, feed, store, presence, now }));
  api.addLazily("CompanionService", async () => {
    (await import("./inbox/companion-service.ts")).serveCompanion(api, inbox, intake, feed);
  });
  api.add(SessionService, sessionService(sessions, sessionLog, database, work.attachments));
  api.addLazily("PictureService", async () => {
    (await import("./sessions/picture-service.ts")).servePictures(api, sessions, database);
  });
  const onHook = (agent: string): number => (arrivals.lastHookAt[agent] = now());
  api.addLazily("AskService", async () => {
    const [{ AskService }, { askService }] = await Promise.all([
      import("@compa/proto/ask"),
      import("./agents/ask-service.ts"),
    ]);
    api.add(AskService, askService({ inbox, intake, holds, adapters, log, now, isAway, onHook }));
  });
  const stopAndTell = () => stop().then(options.onStopped);
  api.add(BridgeService, bridgeService({ ...upkeepParts, version, listener, arrivals, upkeep, stop: stopAndTell }));

  const credentials = new Credentials(home);
  const knowsHost = (name: string): boolean => devices.knowsHost(name);
  let front: SecureFront | undefined;
  const onVisit = (): number => (arrivals.lastVisitAt = now());
  const gate = tcpGate({ api, credentials, webRoot, knowsHost, front: () => front, onVisit });
  await listener.start(gate, options.port, devices.wantsNetwork());
  const https = lazy(async () => {
    const { serveHttps } = await import("./remote/tls-route.ts");
    const parts = { api, settings, log, devices, listener, handler: gate, signal };
    await serveHttps({ ...parts, setFront: (value) => (front = value) });
  });
  api.addLazily("HttpsService", https);
  if (settings.get("https")) await https();
  const local = await listenLocally(home, api, credentials);
  onStop(() => local.close().closeAllConnections());
  log.info(`Started version ${version} on port ${listener.port}`);
  return listener.port;
}

/** Starts a bridge, or returns undefined if another one holds the lock of this home. */
export function startBridge(options: BridgeOptions): Promise<Bridge | undefined> {
  return live(options, (life, port) => assemble({ ...options, port }, life));
}
