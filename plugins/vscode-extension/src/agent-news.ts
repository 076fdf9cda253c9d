/** What an agent in this window's workspace just did. It is all that the buddy learns of the bridge. */
export type AgentNews = { kind: "waiting" | "done" | "risky"; agentLabel: string };
