import { isAbsolute } from "node:path";
import { isInside } from "@compa/local/files/paths";
import { Scope } from "@compa/proto/device";
import { Code, ConnectError } from "@connectrpc/connect";

/** For a folder in one of our worktrees, the same folder in its repository. */
export type OriginalOf = (folder: string) => string | undefined;

export type Caller =
  /** A hook or `compa ask`: the local socket, with the ask token. */
  | { kind: "asker" }
  /** The CLI: the local socket, with the owner token. */
  | { kind: "owner" }
  /** Loopback TCP, with the owner token as a bearer. */
  | { kind: "script" }
  /** Inside a tunnel. `scope` is the one in force when the call began. With no `workspaces` it reaches all. */
  | { kind: "device"; id: string; name: string; scope: Scope; workspaces?: readonly string[]; originalOf?: OriginalOf }
  /** TCP with no credential. `origin` is the Origin header, which browsers send. */
  | { kind: "visitor"; remoteAddress: string; localAddress: string; origin: string | undefined };

/** Who may make a call: kinds of caller, and the least scope that a device needs. */
type Grant = readonly (Exclude<Caller["kind"], "device"> | Scope)[];

const ACCESS: Readonly<Record<string, Grant>> = {
  "AskService.Hook": ["asker", "owner"],
  "AskService.Ask": ["asker", "owner"],
  "InboxService.Watch": ["owner", Scope.WATCH],
  "InboxService.GetRequest": ["owner", Scope.WATCH],
  "InboxService.ListDecisions": ["owner", Scope.WATCH],
  "InboxService.Answer": ["owner", Scope.ANSWER],
  "InboxService.SetAway": ["owner", Scope.ANSWER],
  "InboxService.SetPaused": ["owner", Scope.ANSWER],
  "SessionService.WatchSessions": ["owner", Scope.WATCH],
  "SessionService.WatchTimeline": ["owner", Scope.WATCH],
  "SessionService.ListItems": ["owner", Scope.WATCH],
  "SessionService.ReadItem": ["owner", Scope.WATCH],
  "PictureService.GetPicture": ["owner", Scope.WATCH],
  "SessionService.Search": ["owner", Scope.WATCH],
  "SessionService.Interrupt": ["owner", Scope.ANSWER],
  "SessionService.SendFollowUp": ["owner", Scope.DRIVE],
  "SessionService.CancelFollowUp": ["owner", Scope.DRIVE],
  "DrivenService.ListAgents": ["owner", Scope.DRIVE],
  "DrivenService.InstallAgent": ["owner", Scope.DRIVE],
  "DrivenService.GetChoices": ["owner", Scope.DRIVE],
  "DrivenService.StartSession": ["owner", Scope.DRIVE],
  "DrivenService.GetControls": ["owner", Scope.DRIVE],
  "DrivenService.SetMode": ["owner", Scope.DRIVE],
  "DrivenService.SetModel": ["owner", Scope.DRIVE],
  "DrivenService.StopSession": ["owner", Scope.DRIVE],
  "DrivenService.ResumeSession": ["owner", Scope.DRIVE],
  "DrivenService.HandOverSession": ["owner", Scope.DRIVE],
  "RuleService.ListRules": ["owner", Scope.WATCH],
  "RuleService.TestCommand": ["owner", Scope.DRIVE],
  "RuleService.AddRule": ["owner", Scope.DRIVE],
  "RuleService.RemoveRule": ["owner", Scope.DRIVE],
  "RuleService.SetAutopilot": ["owner", Scope.DRIVE],
  "CheckpointService.ListCheckpoints": ["owner", Scope.WATCH],
  "CheckpointService.PreviewUndo": ["owner", Scope.DRIVE],
  "CheckpointService.Undo": ["owner", Scope.DRIVE],
  "WorkspaceService.ListWorkspaces": ["owner", Scope.DRIVE],
  "WorkspaceService.BrowseFolders": ["owner", Scope.DRIVE],
  "WorkspaceService.ListFolder": ["owner", Scope.DRIVE],
  "WorkspaceService.ReadFile": ["owner", Scope.DRIVE],
  "WorkspaceService.WriteFile": ["owner", Scope.DRIVE],
  "WorkspaceService.FindFiles": ["owner", Scope.DRIVE],
  "WorkspaceService.SearchFiles": ["owner", Scope.DRIVE],
  "WorkspaceService.AddRoot": ["owner"],
  "WorkspaceService.RemoveRoot": ["owner"],
  "TerminalService.ListTerminals": [Scope.DRIVE],
  "TerminalService.OpenTerminal": [Scope.DRIVE],
  "TerminalService.WatchTerminal": [Scope.DRIVE],
  "TerminalService.WriteTerminal": [Scope.DRIVE],
  "TerminalService.CloseTerminal": [Scope.DRIVE],
  "ReviewService.ListChanges": ["owner", Scope.DRIVE],
  "ReviewService.ReadDiff": ["owner", Scope.DRIVE],
  "ReviewService.ReadPicture": ["owner", Scope.DRIVE],
  "ReviewService.Revert": ["owner", Scope.DRIVE],
  "ReviewService.GetRepository": ["owner", Scope.DRIVE],
  "ReviewService.Commit": ["owner", Scope.DRIVE],
  "ReviewService.Push": ["owner", Scope.DRIVE],
  "ReviewService.OpenPullRequest": ["owner", Scope.DRIVE],
  "WorktreeService.ListWorktrees": ["owner", Scope.DRIVE],
  "WorktreeService.MergeWorktree": ["owner", Scope.DRIVE],
  "WorktreeService.PreviewDiscard": ["owner", Scope.DRIVE],
  "WorktreeService.DiscardWorktree": ["owner", Scope.DRIVE],
  "WorktreeService.SetSetup": ["owner"],
  "DeviceService.CreateOffer": ["owner"],
  "DeviceService.AwaitPairing": ["owner"],
  "DeviceService.ListDevices": ["owner"],
  "DeviceService.RevokeDevice": ["owner"],
  "DeviceService.RenewDevice": ["owner"],
  "DeviceService.AllowMove": ["owner"],
  "DeviceService.GrantTerminal": ["owner"],
  "DeviceService.Unpair": [Scope.WATCH],
  "DeviceService.CreateSuccessorOffer": [Scope.WATCH],
  "HttpsService.GetHttps": ["owner"],
  "HttpsService.SetHttps": ["owner"],
  "PushService.Attend": [Scope.WATCH],
  "PushService.GetWebPushKey": [Scope.WATCH],
  "PushService.ResolvePush": [Scope.WATCH],
  "PushService.Subscribe": ["owner", Scope.WATCH],
  "PushService.Unsubscribe": ["owner", Scope.WATCH],
  "PushService.SetQuietHours": ["owner", Scope.WATCH],
  "PushService.SendTest": ["owner", Scope.WATCH],
  "PushService.ListSubscriptions": ["owner"],
  "PushService.SetPushServer": ["owner"],
  "RemoteService.GetRemote": ["owner"],
  "RemoteService.SetRelay": ["owner"],
  "RemoteService.ClearRelay": ["owner"],
  "BridgeService.GetStatus": ["owner"],
  "BridgeService.GetDiagnostics": ["owner"],
  "BridgeService.Stop": ["owner"],
  "BridgeService.ListSettings": ["owner"],
  "BridgeService.ChangeSetting": ["owner"],
  "BridgeService.CheckDesktop": ["owner"],
  "CompanionService.StreamAgentEvents": ["script", "owner"],
  "CompanionService.RespondToIntervention": ["script", "owner"],
  "TunnelService.Open": ["visitor"],
  "TunnelService.Send": ["visitor"],
};

export function isDeclared(name: string): boolean {
  return name in ACCESS;
}

/** Throws unless the table above lets this caller in. A call that is missing from it is for nobody. */
export function authorize(name: string, caller: Caller): void {
  const grant = ACCESS[name] ?? [];
  const granted = grant.some((who) =>
    caller.kind === "device" ? typeof who === "number" && caller.scope >= who : who === caller.kind,
  );
  if (granted) return;
  if (caller.kind === "visitor") {
    throw new ConnectError('Send "Authorization: Bearer" with the output of "compa token".', Code.Unauthenticated);
  }
  const message =
    caller.kind === "device"
      ? 'This device is not allowed to do that. To give it a wider scope, pair it again with "compa pair".'
      : "This credential is not for that call. Use the compa command.";
  throw new ConnectError(message, Code.PermissionDenied);
}

/** Whether this is a teammate's device, which was paired for some workspaces only. */
export function isLimited(caller: Caller): boolean {
  return caller.kind === "device" && !!caller.workspaces?.length;
}

/** The one filter for all that concerns a workspace. A workspace includes the folders in it, and our worktrees of it. */
export function reaches(caller: Caller, workspace: string): boolean {
  if (caller.kind !== "device" || !caller.workspaces?.length) return true;
  if (!isAbsolute(workspace)) return false;
  const places = [workspace, caller.originalOf?.(workspace) ?? workspace];
  return caller.workspaces.some((root) => places.some((place) => isInside(root, place)));
}

/** For what concerns the whole computer. */
export function refuseLimited(caller: Caller): void {
  if (!isLimited(caller)) return;
  const message = "This device was paired for some workspaces only. Ask the computer's owner to do that.";
  throw new ConnectError(message, Code.PermissionDenied);
}

/** Who a caller is, for the record of an answer or a follow-up. */
export function answerer(caller: Caller): { deviceId?: string; name: string } {
  if (caller.kind === "device") return { deviceId: caller.id, name: caller.name };
  return { name: caller.kind === "owner" ? "the command line" : "a script" };
}
