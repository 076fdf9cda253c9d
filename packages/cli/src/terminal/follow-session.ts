import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { describeOutcome, emptyTimeline, isAskedPlan, isBusy, reduceTimeline } from "@compa/client";
import type { OwnerClient } from "@compa/client/node";
import { phaseLabel } from "@compa/client/phase-words";
import { type Request, State } from "@compa/proto/request";
import { type Item, type Session, SessionState } from "@compa/proto/session";
import { ConnectError } from "@connectrpc/connect";
import type { Context } from "../context.ts";
import { awaitSession, findSession } from "../session-lookup.ts";
import { requestText } from "./request-text.ts";
import { oneLine } from "./text.ts";
import { isFinal, itemDetail, itemText } from "./timeline-text.ts";

/** Prints a session's items, each once it is final, and lets a person answer the request that was printed last. */
class Printer {
  readonly #context: Context;
  readonly #client: OwnerClient;
  readonly #printed = new Map<string, string>();
  readonly #earlier: Set<string>;
  #phase = "";
  #asking: Request | undefined;

  constructor(context: Context, client: OwnerClient, earlier: readonly Item[]) {
    this.#context = context;
    this.#client = client;
    this.#earlier = new Set(earlier.map(({ id }) => id));
  }

  phase({ phase }: Session): void {
    const label = phaseLabel(phase);
    if (label && label !== this.#phase) console.log(`\nPhase: ${label}`);
    this.#phase = label;
  }

  async print(items: readonly Item[], session: Session): Promise<void> {
    for (const [index, item] of items.entries()) {
      const { id, kind } = item;
      if (this.#earlier.has(id) || isAskedPlan(item, items[index + 1])) continue;
      const text = kind.case === "todos" ? itemDetail(item) : item.text;
      const before = this.#printed.get(id);
      if (kind.case === "request") await this.#request(item);
      else if (kind.case === "followUp" || before === text) continue;
      else if (kind.case === "notice") this.#notice(item, before);
      else if (!isBusy(session) || isFinal(item, item === items.at(-1))) {
        console.log(`\n${itemText(item, session)}`);
        this.#printed.set(id, text);
      }
    }
  }

  async typed(line: string): Promise<void> {
    const [, option, text] = /^\s*(\S+)\s*(.*)/.exec(line) ?? [];
    if (!option || !this.#asking) return;
    const { id: requestId, digest } = this.#asking;
    await this.#client.inbox.answer({ requestId, digest, optionId: option, text, key: randomUUID() }).catch((error) => {
      console.error(oneLine(ConnectError.from(error).rawMessage));
    });
  }

  /** One that shows progress gains lines. A problem, such as why the session failed, goes to stderr. */
  #notice({ id, kind, text }: Item, before = ""): void {
    const known = before.split("\n");
    const lines = text.split("\n").filter((line) => !known.includes(line));
    const say = kind.case === "notice" && kind.value.problem ? console.error : console.log;
    say((before ? "" : "\n") + lines.map((line) => `- ${oneLine(line)}`).join("\n"));
    this.#printed.set(id, text);
  }

  async #request({ id, kind }: Item): Promise<void> {
    const brief = kind.case === "request" ? kind.value.request : undefined;
    const state = String(brief?.status?.state);
    if (!brief || this.#printed.get(id) === state) return;
    this.#printed.set(id, state);
    if (brief.status?.state !== State.PENDING) return console.log(oneLine(`${brief.title}: ${describeOutcome(brief)}`));
    const { request = brief } = await this.#client.inbox.getRequest({ id: brief.id });
    const how = this.#context.interactive
      ? "type an option here, with a note if you deny"
      : `run "compa answer ${brief.id} OPTION"`;
    console.log(`\n${requestText(request)}\nAnswer on the phone, or ${how}.`);
    this.#asking = request;
  }
}

/** Until the agent has nothing more to do. Throws if the session has failed. `earlier` items are left out. */
export async function followSession(
  context: Context,
  client: OwnerClient,
  id: string,
  earlier: readonly Item[] = [],
): Promise<void> {
  const working = { ...(await findSession(client, id)), state: SessionState.WORKING };
  const what = earlier.length > 0 ? `Sent to ${working.agentLabel} in` : `Started ${working.agentLabel} as`;
  console.log(oneLine(`${what} session ${id}. It goes on if you leave with Ctrl-C.`));
  const printer = new Printer(context, client, earlier);
  const keys = context.interactive ? createInterface({ input: process.stdin }) : undefined;
  keys?.on("line", (line) => printer.typed(line));
  const watching = new AbortController();
  const ending = awaitSession(client, id, (session) => {
    if (isBusy(session)) printer.phase(session);
    return !isBusy(session);
  }).finally(() => watching.abort());
  ending.catch(() => {});
  try {
    let view = emptyTimeline;
    for await (const message of client.sessions.watchTimeline({ session: id }, { signal: watching.signal })) {
      view = reduceTimeline(view, message, false);
      await printer.print(view.items, working);
    }
  } catch (error) {
    if (!watching.signal.aborted) throw error;
  } finally {
    keys?.close();
  }
  const session = await ending;
  await printer.print((await client.sessions.listItems({ session: id })).items, session);
  if (session.state === SessionState.FAILED) throw new Error("The session failed.");
  if (!session.cannotSend) console.log(`\nTo go on: compa send ${id} "TEXT"`);
}
