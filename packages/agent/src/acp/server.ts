// Codra's side of ACP, for one client and any number of sessions.
import { realpathSync, statSync } from "node:fs";
import { isAbsolute } from "node:path";
import {
  type AgentContext,
  agent,
  type ClientCapabilities,
  type McpServer,
  PROTOCOL_VERSION,
  RequestError,
  type Stream,
} from "@agentclientprotocol/sdk";
import { messageOf } from "@compa/local/errors";
import { findHome } from "@compa/local/home";
import { attempt } from "@compa/risk/disk";
import { nodeFacts } from "@compa/risk/node";
import { chooseModel } from "../model/choose.ts";
import { withoutKeys } from "../model/keys.ts";
import { Secrecy } from "../run/secrecy.ts";
import { listSessions, StoredSession } from "../run/store.ts";
import { readSettings } from "../settings.ts";
import { acpPerson } from "./person.ts";
import { Session } from "./session.ts";

const INTERNAL_ERROR = -32603;
const SESSIONS_PER_PAGE = 100;

export interface AgentOptions {
  version: string;
  env: NodeJS.ProcessEnv;
  /** The script that ends unsandboxed commands if we are killed. */
  sweeper?: string;
}

export interface Served {
  /** Once the client has gone and every session's processes have ended. */
  ended: Promise<void>;
  end(): void;
}

interface Opening {
  cwd: string;
  mcpServers?: McpServer[];
  sessionId?: string;
}

function workspaceAt(cwd: string): string {
  const real = isAbsolute(cwd) && attempt(() => statSync(cwd).isDirectory() && realpathSync.native(cwd));
  if (!real) throw new Error(`${cwd} is not the full path of a folder. Start the session in one that exists.`);
  return real;
}

export function serve(stream: Stream, { version, env, sweeper }: AgentOptions): Served {
  const home = findHome(env.COMPA_HOME || undefined);
  const facts = nodeFacts(env.HOME, { ...env, COMPA_HOME: home.dir });
  const secrecy = new Secrecy(env);
  const sessions = new Map<string, Session>();
  let can: ClientCapabilities = {};

  /** Clients show an error's message, and the SDK would replace ours with "Internal error". */
  async function inWords<Result>(work: () => Promise<Result>): Promise<Result> {
    try {
      return await work();
    } catch (error) {
      throw new RequestError(INTERNAL_ERROR, secrecy.hide(messageOf(error)));
    }
  }

  async function close(sessionId: string, discard?: boolean): Promise<void> {
    const session = sessions.get(sessionId);
    sessions.delete(sessionId);
    await session?.close(discard);
  }

  async function open({ cwd, mcpServers = [], sessionId }: Opening, client: AgentContext): Promise<Session> {
    const workspace = workspaceAt(cwd);
    const settings = readSettings(home, env);
    const model = chooseModel(settings, env);
    if (sessionId !== undefined) await close(sessionId, false);
    const stored = await (sessionId === undefined
      ? StoredSession.create(home.codra, workspace)
      : StoredSession.open(home.codra, sessionId));
    try {
      // An approval is for one folder's files.
      if (stored.workspace !== workspace)
        throw new Error(`This session belongs to ${stored.workspace}. Open it there.`);
      const site = { workspace, store: home.codra, compaHome: home.dir, env: withoutKeys(env), sweeper };
      const filed = settings.mcpServers.filter(({ name }) => !mcpServers.some((given) => given.name === name));
      const person = acpPerson(client, can, stored.id, secrecy);
      const servers = [...mcpServers, ...filed];
      const session = new Session({ stored, site, settings, servers, model, facts, person, secrecy });
      sessions.set(session.id, session);
      return session;
    } catch (error) {
      stored.close(false);
      throw error;
    }
  }

  const connection = agent({ name: "codra" })
    .onRequest("initialize", ({ params }) => {
      can = params.clientCapabilities ?? {};
      return {
        protocolVersion: PROTOCOL_VERSION,
        agentInfo: { name: "codra", title: "Codra", version },
        authMethods: [],
        agentCapabilities: {
          loadSession: true,
          promptCapabilities: { image: true, embeddedContext: true },
          mcpCapabilities: { http: true, sse: true },
          sessionCapabilities: { list: {}, resume: {}, close: {}, delete: {} },
        },
      };
    })
    .onRequest("session/new", ({ params, client }) =>
      inWords(async () => ({ sessionId: (await open(params, client)).id })),
    )
    .onRequest("session/load", ({ params, client }) => inWords(async () => (await open(params, client)).replay()))
    .onRequest("session/resume", ({ params, client }) => inWords(() => open(params, client).then(() => ({}))))
    .onRequest("session/close", ({ params }) => inWords(() => close(params.sessionId)))
    .onRequest("session/delete", ({ params: { sessionId } }) =>
      inWords(async () => {
        if (sessions.has(sessionId)) await close(sessionId, true);
        else if (listSessions(home.codra).some((listed) => listed.sessionId === sessionId)) {
          (await StoredSession.open(home.codra, sessionId)).close(true);
        }
      }),
    )
    .onRequest("session/list", ({ params: { cwd, cursor } }) => {
      const workspace = cwd && (attempt(() => workspaceAt(cwd)) ?? cwd);
      const all = listSessions(home.codra).filter((listed) => !workspace || listed.cwd === workspace);
      const start = Number(cursor) || 0;
      const end = start + SESSIONS_PER_PAGE;
      return { sessions: all.slice(start, end), nextCursor: end < all.length ? String(end) : undefined };
    })
    .onRequest("session/prompt", ({ params, signal }) =>
      inWords(async () => {
        const session = sessions.get(params.sessionId);
        if (!session) throw new Error("That session is not open. Load it, or start a new one.");
        const cancel = (): void => void session.cancel();
        signal.addEventListener("abort", cancel);
        try {
          return await session.prompt(params.prompt);
        } finally {
          signal.removeEventListener("abort", cancel);
        }
      }),
    )
    .onNotification("session/cancel", ({ params }) => void sessions.get(params.sessionId)?.cancel())
    .connect(stream);

  const closeAll = async (): Promise<void> => {
    await Promise.allSettled([...sessions.keys()].map((sessionId) => close(sessionId)));
  };
  return { ended: connection.closed.then(closeAll, closeAll), end: () => connection.close() };
}
