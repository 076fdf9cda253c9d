import type { Request } from "@compa/proto/request";
import type { SessionRecord } from "../sessions/record.ts";
import type { Alert } from "./policy.ts";

/** An alert, with what a push may say of it. */
export interface News extends Alert {
  workspace: string;
  agentLabel: string;
  request?: Request;
  /** The agent's last words. */
  words?: string;
}

/** What one push is about. A test has no news. */
export interface Topic {
  news: readonly News[];
  reminder: boolean;
}

const MAX_REQUESTS = 20;

/** What a tap opens, and what must be settled for the notification to go. */
export interface Target {
  requests: string[];
  session?: string;
}

function ofRequest(request: Request): News {
  const { id, createdAt, session, workspace, agentLabel } = request;
  return { key: id, kind: "request", at: createdAt, session, workspace, agentLabel, request };
}

function ofSession({ id, announcement, phase, beganAt, workspace, agentLabel }: SessionRecord): News[] {
  if (!announcement) return [];
  const { at, text, outcome } = announcement;
  // Whoever began the next turn has seen the end of this one.
  if (outcome && (phase === "working" || beganAt > at)) return [];
  return [{ key: `${id}@${at}`, kind: outcome ?? "notice", at, session: id, workspace, agentLabel, words: text }];
}

export function currentNews(pending: readonly Request[], sessions: readonly SessionRecord[]): News[] {
  return [...pending.map(ofRequest), ...sessions.flatMap(ofSession)];
}

export function targetOf({ news }: Topic): Target {
  const requests = news.flatMap(({ request }) => (request ? [request.id] : [])).slice(-MAX_REQUESTS);
  return { requests, session: news.length === 1 && requests.length === 0 ? news[0]?.session : undefined };
}

const FIXED = {
  request: "An agent is waiting for your answer.",
  failed: "An agent's turn has failed.",
  done: "An agent has finished.",
  notice: "An agent has a message for you.",
} satisfies Record<Alert["kind"], string>;
const BY_URGENCY = ["request", "failed", "done", "notice"] as const;

export const APP_NAME = "Code Compa";

/** One of six sentences, for services that can read what they carry. */
export function fixedText({ news, reminder }: Topic): string {
  if (reminder) return "An agent is still waiting for your answer.";
  const kind = BY_URGENCY.find((kind) => news.some((item) => item.kind === kind));
  return kind ? FIXED[kind] : "This is a test. Notifications work.";
}

export function isUrgent({ news }: Topic): boolean {
  return news.length === 0 || news.some(({ kind }) => kind === "request");
}
