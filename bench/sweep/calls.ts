// Every call of proto/. One that a device may make goes through the tunnel, and the others through the owner's socket.
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type {
  DescMessage,
  DescMethodServerStreaming,
  DescMethodUnary,
  MessageInitShape,
  MessageShape,
} from "@bufbuild/protobuf";
import { callUntilAnswered } from "@compa/local/socket/call";
import { CheckpointService } from "@compa/proto/checkpoint";
import { DeviceService, Scope } from "@compa/proto/device";
import { DrivenService } from "@compa/proto/driven";
import { InboxService } from "@compa/proto/inbox";
import { PictureService } from "@compa/proto/picture";
import { Channel, PushService } from "@compa/proto/push";
import { ChangeRange, ReviewService } from "@compa/proto/review";
import { RuleDecision, RuleKind, RuleService } from "@compa/proto/rule";
import { SessionService } from "@compa/proto/session";
import { TerminalService } from "@compa/proto/terminal";
import { WorkspaceService } from "@compa/proto/workspace";
import { WorktreeService } from "@compa/proto/worktree";
import { PICTURE, sourceFile } from "./repository.ts";
import { type Scene, until } from "./scene.ts";
import type { Run, Table } from "./timing.ts";

const [inbox, sessions, driven] = [InboxService.method, SessionService.method, DrivenService.method];
const [review, files, worktrees] = [ReviewService.method, WorkspaceService.method, WorktreeService.method];
const [rules, undo, push] = [RuleService.method, CheckpointService.method, PushService.method];
const [terminals, devices] = [TerminalService.method, DeviceService.method];
const SIZE = { columns: 80, rows: 24 };
const path = sourceFile(0);

type Given<T> = (scene: Scene) => T | Promise<T>;

/** A device's call. Neither making its input nor `after` is timed. */
function phone<I extends DescMessage, O extends DescMessage>(
  method: DescMethodUnary<I, O>,
  given?: Given<NoInfer<MessageInitShape<I>>>,
  after?: (scene: Scene, output: MessageShape<O>, input: MessageInitShape<I>) => unknown,
): Run {
  return async (scene, time) => {
    const input = (await given?.(scene)) ?? ({} as MessageInitShape<I>);
    const output = await time(() => scene.phone.call(method, input, "bulk"));
    await after?.(scene, output, input);
  };
}

/** Follows a device's stream up to the message that has what a screen needs. */
function watch<I extends DescMessage, O extends DescMessage>(
  { phone }: Scene,
  method: DescMethodServerStreaming<I, O>,
  input: MessageInitShape<I>,
  isEnough: (output: MessageShape<O>) => boolean = () => true,
): Promise<void> {
  return new Promise((resolve, refused) => {
    const message = (output: MessageShape<O>): void => {
      if (!isEnough(output)) return;
      stream.close();
      resolve();
    };
    const stream = phone.watch(method, () => input, { message, refused });
  });
}

/** A run that needs nothing set up. */
function just(work: (scene: Scene) => Promise<unknown>, after?: (scene: Scene) => Promise<unknown>): Run {
  return (scene, time) => time(() => work(scene)).then(() => after?.(scene));
}

/** A run that has a further device, which is gone afterwards. */
function withDevice(run: (scene: Scene, device: Awaited<ReturnType<Scene["pair"]>>) => Promise<unknown>): Run {
  return async (scene, time) => {
    const device = await scene.pair();
    await time(() => run(scene, device));
    device.phone.close();
    const { devices } = await scene.owner.devices.listDevices({});
    if (devices.some(({ id }) => id === device.id)) await scene.owner.devices.revokeDevice({ id: device.id });
  };
}

/** A run during which the phone gets pushes. */
export function subscribed(run: Run): Run {
  return async (scene, time) => {
    await subscribe(scene);
    await run(scene, time);
    await scene.owner.push.unsubscribe({});
  };
}

function subscribe({ owner, phoneId, outside }: Scene): Promise<unknown> {
  return owner.push.subscribe({ deviceId: phoneId, channel: { case: "ntfy", value: { url: outside.ntfyUrl } } });
}

/** A run that has a shell, which has shown its prompt. */
function withTerminal(run: (scene: Scene, id: string) => Promise<unknown>): Run {
  return async (scene, time) => {
    const id = await openTerminal(scene);
    await time(() => run(scene, id));
    await scene.phone.call(terminals.closeTerminal, { id });
  };
}

async function openTerminal(scene: Scene): Promise<string> {
  const input = { key: randomUUID(), workspace: scene.workspace, size: SIZE };
  const id = (await scene.phone.call(terminals.openTerminal, input)).terminal?.id ?? "";
  await watch(scene, terminals.watchTerminal, { id }, ({ event }) => JSON.stringify(event).includes("ready>"));
  return id;
}

function changes(range: ChangeRange): Run {
  return phone(
    review.listChanges,
    ({ claude }) => ({ session: claude.id, range }),
    (_, { files, unavailable }) => {
      if (files.length === 0) throw new Error(`No change was listed. ${unavailable}`);
    },
  );
}

async function changedFile(scene: Scene, name: string): Promise<{ listing: string; fileId?: string }> {
  const input = { workspace: scene.workspace, range: ChangeRange.UNCOMMITTED };
  const { listing, files } = await scene.phone.call(review.listChanges, input);
  return { listing, fileId: files.find((file) => file.path === name)?.id };
}

/** From an agent's hook to its answer, in the large workspace, with a device that allows at once. */
function askAndAllow(scene: Scene, command: string): Promise<unknown> {
  return scene.claude.ask(command).then(({ id, output }) => scene.allow(id).then(() => output));
}

/** A run inside a turn whose checkpoint has been taken. */
function inTurn(work: (scene: Scene) => Promise<unknown>): Run {
  return async (scene, time) => {
    await scene.claude.hook("user-prompt-submit", { prompt: `Mend the prices, ${randomUUID()}` });
    await scene.checkpoint();
    scene.shop.edit(scene.size.changed);
    await time(() => work(scene));
    await scene.claude.hook("stop");
    await scene.checkpoint();
  };
}

async function queue({ phone, owner, driven }: Scene): Promise<{ session: string; item?: string }> {
  await phone.sendFollowUp(driven, "hang");
  const isHanging = async (): Promise<boolean | undefined> =>
    (await owner.sessions.listItems({ session: driven })).items.at(-1)?.text.startsWith("pids");
  await until("the turn", isHanging);
  return { session: driven, item: (await phone.sendFollowUp(driven, "Later")).item?.id };
}

/** Leaves the driven session in the middle of a turn. */
export async function hang(scene: Scene): Promise<{ session: string }> {
  const queued = await queue(scene);
  await scene.owner.sessions.cancelFollowUp(queued);
  return { session: queued.session };
}

const here = ({ workspace }: Scene): { workspace: string } => ({ workspace });
const ofDriven = (scene: Scene): { session: string } => ({ session: scene.driven });
const newDriven = async (scene: Scene): Promise<{ session: string }> => ({ session: await scene.drive() });
const anyWorktree = async ({ owner }: Scene): Promise<{ id?: string }> => ({
  id: (await owner.worktrees.listWorktrees({})).worktrees[0]?.id,
});

export const CALLS: Table = {
  "AskService.Hook, a tool's report": inTurn(({ claude }) => claude.hook("post-tool-use-bash")),
  "AskService.Hook, before a command": inTurn(({ claude }) => claude.hook("pre-tool-use-bash")),
  "AskService.Hook, allowed by a rule": inTurn(({ claude }) =>
    claude.hook("permission-request-bash", { tool_input: { command: "npm run task0" } }),
  ),
  "AskService.Hook, allowed by a person": inTurn((scene) => askAndAllow(scene, "npm install left-pad")),
  "AskService.Hook, git push": inTurn((scene) => askAndAllow(scene, "git push origin main")),
  "AskService.Hook, a destructive command": inTurn((scene) => askAndAllow(scene, "rm -r src/part1")),
  "AskService.Hook, a turn's end until it is saved": inTurn((scene) =>
    scene.claude.hook("stop").then(() => scene.checkpoint()),
  ),
  "AskService.Hook, a whole turn": just((scene) => scene.turn()),
  "AskService.Ask": just((scene) => {
    const { home } = scene.rig;
    const input = { key: randomUUID(), workspace: scene.workspace, action: { shell: { command: "make deploy" } } };
    const call = { home, tokenFile: home.askToken, method: "AskService/Ask", input, timeoutMs: 9000 };
    return callUntilAnswered(call, ({ requestId }) => scene.allow(requestId));
  }),

  "InboxService.Watch": just((scene) => watch(scene, inbox.watch, {}, ({ event }) => event.case === "synced")),
  "InboxService.Answer": phone(inbox.answer, async ({ asker, phone }) => {
    const { id, digest } = await phone.getRequest((await asker.ask("npm install is-odd")).id);
    return { requestId: id, digest, optionId: "allow", key: randomUUID() };
  }),
  "InboxService.GetRequest": phone(inbox.getRequest, ({ phone }) => ({ id: phone.view.inbox.pending[0]?.id })),
  "InboxService.ListDecisions": phone(inbox.listDecisions),
  "InboxService.SetAway": phone(
    inbox.setAway,
    () => ({ away: true }),
    ({ owner }) => owner.inbox.setAway({}),
  ),
  "InboxService.SetPaused": phone(
    inbox.setPaused,
    () => ({ paused: true }),
    ({ owner }) => owner.inbox.setPaused({}),
  ),
  "CompanionService.StreamAgentEvents": just(async ({ owner, size }) => {
    const done = new AbortController();
    const events = owner.companion.streamAgentEvents({}, { signal: done.signal })[Symbol.asyncIterator]();
    for (let count = 0; count < size.pending; count++) await events.next();
    done.abort();
  }),
  "CompanionService.RespondToIntervention": async ({ asker, owner }, time) => {
    const { id } = await asker.ask("npm install is-odd");
    await time(() => owner.companion.respondToIntervention({ eventId: id, selectedOptionId: "allow" }));
  },

  "SessionService.WatchSessions": just((scene) => watch(scene, sessions.watchSessions, {})),
  "SessionService.WatchTimeline": just((scene) => watch(scene, sessions.watchTimeline, { session: scene.claude.id })),
  "SessionService.ListItems": phone(sessions.listItems, ({ claude }) => ({ session: claude.id })),
  "SessionService.ReadItem": phone(sessions.readItem, async ({ claude, owner }) => {
    await claude.work(1);
    const { items } = await owner.sessions.listItems({ session: claude.id });
    return { session: claude.id, item: items.find(({ kind }) => kind.case === "tool")?.id };
  }),
  "SessionService.Search, many hits": phone(sessions.search, () => ({ query: "prices" })),
  "SessionService.Search, no hit": phone(sessions.search, () => ({ query: "nowhere" })),
  "SessionService.SendFollowUp": phone(
    sessions.sendFollowUp,
    ({ driven }) => ({ session: driven, text: "Go on", key: randomUUID() }),
    (scene) => scene.idle(scene.driven),
  ),
  "SessionService.CancelFollowUp": phone(sessions.cancelFollowUp, queue, (scene) =>
    scene.phone.interrupt(scene.driven).then(() => scene.idle(scene.driven)),
  ),
  "SessionService.Interrupt": phone(sessions.interrupt, hang, (scene) => scene.idle(scene.driven)),
  "PictureService.GetPicture": phone(PictureService.method.getPicture, async ({ rig, phone, driven }) => {
    const content = [
      { type: "content", content: { type: "image", mimeType: "image/png", data: PICTURE.toString("base64") } },
    ];
    const call = { sessionUpdate: "tool_call", toolCallId: randomUUID(), title: "Look", status: "completed", content };
    writeFileSync(join(rig.folder, "updates.json"), JSON.stringify([call]));
    await phone.sendFollowUp(driven, `updates ${join(rig.folder, "updates.json")}`);
    const id = await until("the picture", async () => {
      const { items } = await phone.call(sessions.listItems, { session: driven });
      return items.flatMap(({ kind }) => (kind.case === "tool" ? kind.value.pictures : []))[0];
    });
    return { session: driven, id };
  }),

  "DrivenService.ListAgents": phone(driven.listAgents),
  "DrivenService.InstallAgent": "Its time is npm's and the registry's.",
  "DrivenService.GetChoices": phone(driven.getChoices, ({ tasks }) => ({ agent: "gemini", workspace: tasks.folder })),
  "DrivenService.StartSession, until the first turn has ended": async (scene, time) =>
    scene.stopDriven(await time(() => scene.drive())),
  "DrivenService.StartSession, with Codra": phone(
    driven.startSession,
    ({ tasks }) => ({ key: randomUUID(), workspace: tasks.folder, agent: "codra", prompt: "Look" }),
    (scene, { session }) => scene.idle(session).then(() => scene.stopDriven(session)),
  ),
  "DrivenService.GetControls": phone(driven.getControls, ofDriven),
  "DrivenService.SetMode": phone(driven.setMode, ({ driven }) => ({ session: driven, mode: "default" })),
  "DrivenService.SetModel": phone(driven.setModel, ({ driven }) => ({ session: driven, model: "large" })),
  "DrivenService.StopSession": phone(driven.stopSession, newDriven),
  "DrivenService.ResumeSession": phone(
    driven.resumeSession,
    (scene) => scene.stopDriven(scene.driven).then(() => ofDriven(scene)),
    (scene) => scene.idle(scene.driven),
  ),
  "DrivenService.HandOverSession": phone(driven.handOverSession, newDriven),

  "RuleService.ListRules": phone(rules.listRules, here),
  "RuleService.TestCommand": phone(rules.testCommand, ({ workspace }) => ({
    workspace,
    command: "npm ci && npm test",
  })),
  "RuleService.AddRule": phone(
    rules.addRule,
    () => ({ rule: { decision: RuleDecision.ALLOW, kind: RuleKind.SHELL, pattern: "make lint" } }),
    ({ phone }, { rule }) => phone.call(rules.removeRule, { id: rule?.id }),
  ),
  "RuleService.RemoveRule": phone(rules.removeRule, async (scene) => ({ id: await scene.addRule("make lint") })),
  "RuleService.SetAutopilot": phone(
    rules.setAutopilot,
    () => ({ on: true }),
    ({ phone }) => phone.call(rules.setAutopilot, {}),
  ),

  "CheckpointService.ListCheckpoints": phone(undo.listCheckpoints, here),
  "CheckpointService.PreviewUndo": phone(undo.previewUndo, async (scene) => ({ id: await scene.turn() })),
  "CheckpointService.Undo": phone(undo.undo, async (scene) => {
    const id = await scene.turn();
    return { id, digest: (await scene.owner.checkpoints.previewUndo({ id })).digest, key: randomUUID() };
  }),

  "ReviewService.ListChanges, of the turn": (scene, time) =>
    scene.turn().then(() => changes(ChangeRange.TURN)(scene, time)),
  "ReviewService.ListChanges, of the session": changes(ChangeRange.SESSION),
  "ReviewService.ListChanges, of the branch": changes(ChangeRange.BRANCH),
  "ReviewService.ListChanges, uncommitted": changes(ChangeRange.UNCOMMITTED),
  "ReviewService.ReadDiff": phone(review.readDiff, (scene) => changedFile(scene, path)),
  "ReviewService.ReadPicture": phone(review.readPicture, (scene) => changedFile(scene, "logo.png")),
  "ReviewService.Revert": phone(
    review.revert,
    async (scene) => ({ ...(await changedFile(scene, path)), key: randomUUID() }),
    ({ shop }) => shop.edit(1),
  ),
  "ReviewService.GetRepository": phone(review.getRepository, here),
  "ReviewService.Commit": phone(
    review.commit,
    ({ workspace, shop, size }) => {
      const head = shop.git("rev-parse", "HEAD");
      return { workspace, message: "Mend", paths: shop.edit(size.changed), head, key: randomUUID() };
    },
    ({ shop, size }) => shop.edit(size.changed),
  ),
  "ReviewService.Push": phone(review.push, ({ workspace, shop }) => {
    shop.git("commit", "--allow-empty", "-m", "Mend");
    return { workspace, branch: "main" };
  }),
  "ReviewService.OpenPullRequest": phone(review.openPullRequest, ({ workspace }) => ({
    workspace,
    branch: "main",
    title: "Mend",
  })),

  "WorktreeService.ListWorktrees": phone(worktrees.listWorktrees),
  "WorktreeService.MergeWorktree": phone(
    worktrees.mergeWorktree,
    async (scene) => ({ id: (await scene.worktree()).id }),
    (scene, _, { id = "" }) => scene.discard(id),
  ),
  "WorktreeService.PreviewDiscard": phone(worktrees.previewDiscard, anyWorktree),
  "WorktreeService.DiscardWorktree": phone(worktrees.discardWorktree, async (scene) => {
    const { id } = await scene.worktree();
    return { id, digest: (await scene.owner.worktrees.previewDiscard({ id })).digest };
  }),
  "WorktreeService.SetSetup": just(({ owner, workspace }) => owner.worktrees.setSetup({ workspace, command: "true" })),

  "WorkspaceService.ListWorkspaces": phone(files.listWorkspaces),
  "WorkspaceService.BrowseFolders": phone(files.browseFolders, ({ workspace }) => ({
    folder: join(workspace, "src/part0"),
  })),
  "WorkspaceService.ListFolder": phone(files.listFolder, ({ workspace }) => ({ workspace, path: "src/part0" })),
  "WorkspaceService.ReadFile": phone(files.readFile, ({ workspace }) => ({ workspace, path })),
  "WorkspaceService.WriteFile": phone(files.writeFile, async ({ workspace, phone }) => {
    const { version, text } = await phone.call(files.readFile, { workspace, path });
    return { workspace, path, version, text: `${text}// Read.\n` };
  }),
  "WorkspaceService.FindFiles": phone(files.findFiles, ({ workspace }) => ({ workspace, query: "file199" })),
  "WorkspaceService.SearchFiles": phone(files.searchFiles, ({ workspace }) => ({ workspace, query: "price199_1 " })),
  "WorkspaceService.AddRoot": just(
    ({ owner, workspace }) => owner.workspaces.addRoot({ folder: workspace }),
    ({ owner, workspace }) => owner.workspaces.removeRoot({ folder: workspace }),
  ),
  "WorkspaceService.RemoveRoot": async ({ owner, workspace }, time) => {
    await owner.workspaces.addRoot({ folder: workspace });
    await time(() => owner.workspaces.removeRoot({ folder: workspace }));
  },

  "TerminalService.ListTerminals": withTerminal((scene) => scene.phone.call(terminals.listTerminals, here(scene))),
  "TerminalService.OpenTerminal, until its prompt": async (scene, time) =>
    scene.phone.call(terminals.closeTerminal, { id: await time(() => openTerminal(scene)) }),
  "TerminalService.WatchTerminal": withTerminal((scene, id) => watch(scene, terminals.watchTerminal, { id })),
  "TerminalService.WriteTerminal": withTerminal(({ phone }, id) =>
    phone.call(terminals.writeTerminal, { id, writer: randomUUID(), sequence: 1, text: "l" }),
  ),
  "TerminalService.CloseTerminal": phone(terminals.closeTerminal, async (scene) => ({ id: await openTerminal(scene) })),

  "DeviceService.CreateOffer": just(({ owner }) => owner.devices.createOffer({ host: "127.0.0.1" })),
  "DeviceService.AwaitPairing, with the pairing": async (scene, time) => {
    const { offerId, url } = await scene.owner.devices.createOffer({ host: "127.0.0.1", scope: Scope.DRIVE });
    const [, { id, phone }] = await time(() =>
      Promise.all([scene.owner.devices.awaitPairing({ offerId }), scene.pair(url)]),
    );
    phone.close();
    await scene.owner.devices.revokeDevice({ id });
  },
  "DeviceService.ListDevices": just(({ owner }) => owner.devices.listDevices({})),
  "DeviceService.RevokeDevice": withDevice(({ owner }, { id }) => owner.devices.revokeDevice({ id })),
  "DeviceService.RenewDevice": just(({ owner, phoneId }) => owner.devices.renewDevice({ id: phoneId })),
  "DeviceService.Unpair": withDevice((_, { phone }) => phone.unpair()),
  "DeviceService.CreateSuccessorOffer": phone(devices.createSuccessorOffer),
  "DeviceService.AllowMove": just(({ owner, phoneId }) => owner.devices.allowMove({ id: phoneId })),
  "DeviceService.GrantTerminal": just(({ owner, phoneId }) =>
    owner.devices.grantTerminal({ id: phoneId, granted: true }),
  ),
  "TunnelService.Open": "A browser's link is made of it. See the screen that loads the page.",
  "TunnelService.Send": "A browser's calls travel in it. See the screens.",

  "PushService.Attend": subscribed(phone(push.attend, () => ({ inbox: true, timeZone: "Europe/Lisbon" }))),
  "PushService.ListSubscriptions": subscribed(just(({ owner }) => owner.push.listSubscriptions({}))),
  "PushService.GetWebPushKey": phone(push.getWebPushKey),
  "PushService.Subscribe": just(subscribe, ({ owner }) => owner.push.unsubscribe({})),
  "PushService.Unsubscribe": subscribed(phone(push.unsubscribe)),
  "PushService.SetQuietHours": subscribed(phone(push.setQuietHours, () => ({ quietHours: { start: 1, end: 2 } }))),
  "PushService.SendTest": subscribed(just(({ owner }) => owner.push.sendTest({}))),
  "PushService.ResolvePush": "It needs a push, which waits until a request has gone unanswered for a while.",
  "PushService.SetPushServer": just(({ owner, outside }) =>
    owner.push.setPushServer({ channel: Channel.NTFY, url: outside.ntfyUrl }),
  ),

  "RemoteService.GetRemote": just(({ owner }) => owner.remote.getRemote({})),
  "RemoteService.SetRelay": just(
    ({ owner, outside }) => owner.remote.setRelay(outside.relay),
    ({ owner }) => owner.remote.clearRelay({}),
  ),
  "RemoteService.ClearRelay": async ({ owner, outside }, time) => {
    await owner.remote.setRelay(outside.relay);
    await time(() => owner.remote.clearRelay({}));
  },
  "HttpsService.GetHttps": just(({ owner }) => owner.https.getHttps({})),
  "HttpsService.SetHttps": async ({ owner }, time) => {
    const kind = { case: "tailscalePort", value: (await owner.bridge.getStatus({})).port } as const;
    await time(() => owner.https.setHttps({ https: { origin: "https://desk.tail1234.ts.net", kind } }));
    await owner.https.setHttps({});
  },

  "BridgeService.GetStatus": just(({ owner }) => owner.bridge.getStatus({})),
  "BridgeService.GetDiagnostics": just(({ owner }) => owner.bridge.getDiagnostics({})),
  "BridgeService.ListSettings": just(({ owner }) => owner.bridge.listSettings({})),
  "BridgeService.ChangeSetting": just(({ owner }) => owner.bridge.changeSetting({ name: "guard", value: "on" })),
  "BridgeService.CheckDesktop": just(({ owner }) => owner.bridge.checkDesktop({})),
  "BridgeService.Stop": 'It answers before it acts. See the command "stop".',
};
