export const COMMANDS = [
  "pair",
  "connectAgents",
  "disconnectAgents",
  "undo",
  "restartBridge",
  "showLog",
  "setRelayToken",
  "clearRelayToken",
  "review",
  "allow",
  "deny",
  "answer",
  "showSession",
  "sendFollowUp",
  "interrupt",
] as const;

export type Command = (typeof COMMANDS)[number];
