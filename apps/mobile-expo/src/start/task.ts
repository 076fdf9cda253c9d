import type { MessageInitShape } from "@bufbuild/protobuf";
import { newKey } from "@compa/client";
import { DrivenService, type StartSessionRequestSchema } from "@compa/proto/driven";
import { SessionService } from "@compa/proto/session";
import { createStore, type StoreApi } from "zustand";
import type { App } from "../state/app.ts";
import type { Hub } from "../state/hub.ts";
import { attachmentsOf, emptyMessage, joined, type Message, textsOf } from "../state/message.ts";

/** The task that is being written. It is stored at each change, so it outlasts a failure and a reload. */
interface Task extends Message {
  /** Made at the first Send, and kept until a start is confirmed. */
  key: string;
  /** The last of each choice, by a name such as "<computer> workspace". */
  choices: Readonly<Record<string, string | undefined>>;
}

type TaskStore = StoreApi<Task>;

const stores = new WeakMap<Hub, TaskStore>();

function load({ saved }: Hub): Task {
  const stored = new Map(Object.entries(saved.kept("compa.task")));
  const [text = ""] = textsOf([stored.get("text")]);
  const [key = ""] = textsOf([stored.get("key")]);
  const choices = Object.entries(stored.get("choices") ?? {}).flatMap(([name, value]) =>
    typeof value === "string" ? [[name, value]] : [],
  );
  const photos = textsOf(saved.kept("compa.task-photos"));
  return { text, key, photos, files: textsOf(stored.get("files")), choices: Object.fromEntries(choices) };
}

export function taskOf(hub: Hub): TaskStore {
  const known = stores.get(hub);
  if (known) return known;
  const store = createStore<Task>(() => load(hub));
  store.subscribe(({ photos, ...rest }, before) => {
    void hub.saved.keep("compa.task", rest);
    // Apart, since they are too large to write at each keystroke.
    if (photos !== before.photos) void hub.saved.keep("compa.task-photos", photos.length > 0 ? photos : undefined);
  });
  stores.set(hub, store);
  return store;
}

export function choose(store: TaskStore, name: string, value: string | undefined): void {
  store.setState(({ choices }) => ({ choices: { ...choices, [name]: value } }));
}

async function beganWith({ link }: App, session: string, prompt: string): Promise<boolean> {
  const first = { session, after: { at: 0, order: 0 } };
  const { items } = await link.connection.call(SessionService.method.listItems, first, "bulk");
  const item = items.find(({ kind }) => kind.case === "followUp");
  return item !== undefined && (item.fullLength ? prompt.startsWith(item.text) : item.text === prompt);
}

type Settings = Pick<
  MessageInitShape<typeof StartSessionRequestSchema>,
  "workspace" | "agent" | "model" | "mode" | "worktree"
>;

/** Resolves to the session. Until it does, every Send has one key, so a lost reply cannot start a second. */
export async function startTask(app: App, store: TaskStore, settings: Settings): Promise<string> {
  const task = store.getState();
  const key = task.key || newKey(app.host.runtime);
  store.setState({ key });
  const prompt = task.text.trim();
  const request = { ...settings, ...attachmentsOf(task), key, prompt };
  const size = task.photos.length > 0 ? "bulk" : "small";
  const { session } = await app.link.connection.call(DrivenService.method.startSession, request, size);
  const changed = task.key !== "" && !(await beganWith(app, session, prompt));
  if (changed) app.notify("This task had already started, with your earlier words. The new ones are ready to send.");
  const now = store.getState();
  if (changed || now.text !== task.text) app.steering.edit(session, (message) => joined(now, message));
  store.setState({ ...emptyMessage, key: "" });
  return session;
}
