import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { ActionSchema, type Request } from "@compa/proto/request";
import { type Item, ItemSchema, Progress } from "@compa/proto/session";
import type { Origin, ToolReport } from "./handle.ts";
import { cutAction, gistOf, oneLine, toolTitle } from "./item-text.ts";
import { pictureId } from "./picture-store.ts";
import type { SessionLog } from "./session-log.ts";

const MAX_TODOS = 100;

type Kind = MessageInitShape<typeof ItemSchema>["kind"];

/** Something that has ended does not start again, however late the report of its start. */
function furthest(before: Progress | undefined, reported: Progress | undefined): Progress {
  const hasEnded = before === Progress.DONE || before === Progress.FAILED;
  if (hasEnded && reported !== Progress.FAILED) return before;
  return reported ?? before ?? Progress.RUNNING;
}

/** Turns one session's reports into items, each merged with what was reported under its id before. */
export class Timeline {
  readonly #session: string;
  readonly #log: SessionLog;
  readonly #now: () => number;

  constructor(session: string, log: SessionLog, now: () => number) {
    this.#session = session;
    this.#log = log;
    this.#now = now;
  }

  find(id: string): Item | undefined {
    return this.#log.item(this.#session, id);
  }

  put(id: string, text: string, kind: Kind, origin: Origin | undefined, before: Item | undefined): Item {
    const at = before?.at ?? origin?.at ?? this.#now();
    const subagent = oneLine(origin?.subagent ?? before?.subagent ?? "");
    const item = create(ItemSchema, { id, at, order: before?.order, subagent, text, kind });
    this.#log.putItem(this.#session, item);
    return item;
  }

  /** Returns the call's title, and how far it was before this report. */
  tool(id: string, report: ToolReport, workspace: string): { title: string; was: Progress | undefined } {
    const before = this.find(id);
    const known = before?.kind.case === "tool" ? before.kind.value : undefined;
    const reportedTitle = report.title ? oneLine(report.title) : report.action && toolTitle(report.action, workspace);
    const title = reportedTitle ?? known?.title ?? "Use a tool";
    const action = report.action ? cutAction(report.action) : known?.action;
    const at = before?.at ?? report.at ?? this.#now();
    const pictures = report.pictures?.map((data) => this.#keep(data, at)) ?? known?.pictures;
    const value = { title, action, pictures, progress: furthest(known?.progress, report.progress) };
    this.put(id, report.output ?? before?.text ?? "", { case: "tool", value }, report, before);
    return { title, was: known?.progress };
  }

  todos(id: string, todos: { text: string; progress: Progress }[], origin: Origin | undefined): void {
    const items = todos.slice(0, MAX_TODOS).map(({ text, progress }) => ({ text: oneLine(text), progress }));
    const more = todos.length > MAX_TODOS ? `${todos.length - MAX_TODOS} more were not kept` : "";
    this.put(id, more, { case: "todos", value: { items } }, origin, this.find(id));
  }

  subagent(id: string, run: { title?: string; progress: Progress; text?: string }, origin: Origin | undefined): void {
    const before = this.find(id);
    const known = before?.kind.case === "run" ? before.kind.value : undefined;
    const title = oneLine(run.title ?? known?.title ?? "Subagent");
    const value = { title, progress: furthest(known?.progress, run.progress) };
    this.put(id, run.text ?? before?.text ?? "", { case: "run", value }, origin, before);
  }

  request(request: Request): void {
    const id = `request:${request.id}`;
    const given = request.status?.answer;
    const replies = given?.replies.map((reply) => ({ ...reply, text: oneLine(reply.text) })) ?? [];
    const answer = given && { ...given, text: oneLine(given.text, 1000), replies };
    const status = request.status && { ...request.status, answer };
    const kind = request.action?.kind.case;
    const brief = {
      ...request,
      title: oneLine(request.title),
      reason: oneLine(request.reason),
      action:
        kind === "plan" || kind === "question" ? create(ActionSchema, { kind: { case: kind, value: {} } }) : undefined,
      status,
    };
    const origin = { at: request.createdAt, subagent: request.subagent };
    this.put(id, gistOf(request.action?.kind), { case: "request", value: { request: brief } }, origin, this.find(id));
  }

  /** It takes its item's time, so that retention deletes the two together. */
  #keep(data: Uint8Array, at: number): string {
    const id = pictureId(data);
    this.#log.putPicture({ session: this.#session, id, at, data });
    return id;
  }
}
