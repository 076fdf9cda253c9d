import { randomUUID } from "node:crypto";
import { describeSessionState, isBusy } from "@compa/client";
import type { OwnerClient } from "@compa/client/node";
import { State } from "@compa/proto/request";
import { Delivery, Progress, type Session, SessionState } from "@compa/proto/session";
import { errorText } from "../terminal/errors.ts";
import { styled } from "../terminal/style.ts";
import { count } from "../terminal/text.ts";
import { Card } from "./card.ts";
import { Console } from "./console.ts";
import { progressRows } from "./rows.ts";
import { Transcript } from "./transcript.ts";
import { type Watched, watchSession } from "./watch.ts";
import { clipped, fitted, marked } from "./wrap.ts";

/** Streamed text is drawn at most this often. It also lets the session's two streams catch up with each other. */
const FRAME_MS = 30;
/** An answer this soon after a card appeared was meant for something else. */
const STEADY_MS = 350;

interface ChatParts {
  client: OwnerClient;
  /** Starts the session with this prompt, or sends it a follow-up. Resolves with its id. */
  say(text: string): Promise<string>;
}

/** One driven session in a terminal: what the agent does scrolls by, and a typed line is an answer or a follow-up. */
export class Chat {
  /** Resolves when the person has left, with the session as it then was. */
  readonly left: Promise<Session | undefined>;
  readonly #parts: ChatParts;
  readonly #console: Console;
  readonly #transcript = new Transcript();
  readonly #leaving = new AbortController();
  #id: string | undefined;
  #watched: Watched = { items: [], lost: false };
  #card: Card | undefined;
  #cardShownAt = 0;
  /** The pending request that is shown or being fetched. */
  #pending: string | undefined;
  /** The card that was shown when the line was begun, which is all that the line can answer. */
  #aimedAt: Card | undefined;
  #frame: NodeJS.Timeout | undefined;
  #work: Promise<unknown> = Promise.resolve();

  constructor(parts: ChatParts) {
    this.#parts = parts;
    this.left = new Promise((resolve) => {
      this.#leaving.signal.addEventListener("abort", () => resolve(this.#work.then(() => this.#watched.session)));
    });
    this.#console = new Console({
      began: () => (this.#aimedAt = this.#card),
      entered: (text) => this.#entered(text.trim()),
      interrupted: () => this.#interrupted(),
      closed: () => this.#leaving.abort(),
    });
    this.#draw();
  }

  follow(id: string): void {
    if (this.#id) return;
    this.#id = id;
    void watchSession(this.#parts.client, id, this.#leaving.signal, (watched) => {
      this.#watched = watched;
      this.#frame ??= setTimeout(() => this.#draw(), FRAME_MS);
    });
  }

  #send(text: string): void {
    // In turn, or a second line would start a second session.
    this.#work = this.#work.then(() =>
      this.#parts.say(text).then(
        (id) => this.follow(id),
        (error) => this.#tell(`Not sent; the up arrow brings it back. ${errorText(error)}`),
      ),
    );
  }

  #entered(line: string): void {
    if (line === "") return;
    if (!this.#aimedAt) this.#send(line);
    else if (this.#aimedAt !== this.#card) this.#tell("That request was settled while you typed, so nothing was sent.");
    else if (performance.now() - this.#cardShownAt < STEADY_MS) this.#tell("This request is new. Read it first.");
    else this.#answer(this.#aimedAt, line);
  }

  #answer(card: Card, line: string): void {
    const { columns } = this.#console;
    const { id: requestId, digest } = card.request;
    const taken = card.take(line, columns);
    if (!taken) this.#tell(`That is no answer. ${card.hints.join(" · ")}`);
    else if ("rows" in taken) this.#draw([...marked(">", line, columns, "bold"), ...taken.rows]);
    else this.#call(this.#parts.client.inbox.answer({ ...taken.answer, requestId, digest, key: randomUUID() }));
  }

  #interrupted(): void {
    const { session, lost } = this.#watched;
    const { sessions, driven } = this.#parts.client;
    if (!session || lost || !isBusy(session)) this.#console.close();
    else if (session.stopping) this.#call(driven.stopSession({ session: session.id, force: true }));
    else this.#call(sessions.interrupt({ session: session.id }));
  }

  #call(calling: Promise<unknown>): void {
    calling.catch((error) => this.#tell(errorText(error)));
  }

  #tell(text: string): void {
    this.#draw(text.split("\n").flatMap((line) => marked("!", line, this.#console.columns, "yellow")));
  }

  #draw(more: string[] = []): void {
    clearTimeout(this.#frame);
    this.#frame = undefined;
    const { session, items } = this.#watched;
    const { columns, rows: height } = this.#console;
    const { rows = [], live = [] } = session ? this.#transcript.news(items, session, columns) : {};
    this.#noticeRequest();
    const foot = [...live.slice(-Math.max(1, height - 8)), "", ...this.#status(columns), this.#card ? "? " : "> "];
    this.#console.show([...rows, ...more], foot);
  }

  /** Shows the oldest pending request, in full. */
  #noticeRequest(): void {
    const { items, lost } = this.#watched;
    const requests = items.flatMap(({ kind }) => (kind.case === "request" && kind.value.request) || []);
    const id = lost ? undefined : requests.find(({ status }) => status?.state === State.PENDING)?.id;
    if (id === this.#pending) return;
    this.#pending = id;
    this.#card = undefined;
    if (!id) return;
    const showing = this.#parts.client.inbox.getRequest({ id }).then(({ request }) => {
      if (request?.status?.state !== State.PENDING || this.#pending !== id) return;
      this.#card = new Card(request);
      this.#transcript.cardPrinted(request);
      this.#draw(this.#card.rows(this.#console.columns));
      this.#cardShownAt = performance.now();
    });
    this.#call(showing);
  }

  #status(columns: number): string[] {
    const { session, items, lost } = this.#watched;
    const quiet = (...parts: string[]): string => styled("dim", fitted(parts, columns));
    if (lost) return [quiet("The bridge has stopped", "Type to go on")];
    if (!session) return [this.#id ? quiet("Starting") : quiet("Describe a task, or ask a question", "Ctrl-D leaves")];
    if (!isBusy(session)) {
      const next = session.state === SessionState.DONE ? "Type a follow-up" : "Type a message to go on";
      return [quiet(describeSessionState(session), next, "Ctrl-D leaves")];
    }
    const progress = progressRows(session.phase, columns);
    if (this.#card) return [...progress, styled("yellow", fitted(this.#card.hints, columns))];
    if (session.stopping) return [...progress, quiet("Stopping", "Ctrl-C again ends the agent")];
    const queued = items.filter(({ kind }) => kind.case === "followUp" && kind.value.delivery === Delivery.QUEUED);
    const running = items.findLast(({ kind }) => kind.case === "tool" && kind.value.progress === Progress.RUNNING);
    const facts = ["Working", queued.length > 0 && `${count(queued.length, "message")} queued`, "Ctrl-C interrupts"];
    return [
      ...progress,
      styled("dim", clipped([...facts, running && session.activity].filter(Boolean).join(" · "), columns)),
    ];
  }
}
