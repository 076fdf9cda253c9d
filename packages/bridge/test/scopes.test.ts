import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Scope } from "@compa/proto/device";
import { expect, test } from "vitest";
import { authorize } from "../src/server/access.ts";
import { pairPhone } from "./devices-rig.ts";
import { startTestBridge } from "./harness.ts";
import { outcome } from "./workspace-rig.ts";

/**
 * For every call in proto/, the least scope that a device needs; `never` is for no device. It is written apart from
 * server/access.ts on purpose: a new call, or a wider one, takes a decision in both.
 */
const LEAST = {
  AskService: { never: "Hook Ask" },
  BridgeService: { never: "GetStatus GetDiagnostics Stop ListSettings ChangeSetting CheckDesktop" },
  CheckpointService: { watch: "ListCheckpoints", drive: "PreviewUndo Undo" },
  CompanionService: { never: "StreamAgentEvents RespondToIntervention" },
  DeviceService: {
    watch: "Unpair CreateSuccessorOffer",
    never: "CreateOffer AwaitPairing ListDevices RevokeDevice RenewDevice AllowMove GrantTerminal",
  },
  DrivenService: {
    drive:
      "ListAgents InstallAgent GetChoices StartSession GetControls SetMode SetModel StopSession ResumeSession HandOverSession",
  },
  HttpsService: { never: "GetHttps SetHttps" },
  InboxService: { watch: "Watch GetRequest ListDecisions", answer: "Answer SetAway SetPaused" },
  PictureService: { watch: "GetPicture" },
  PushService: {
    watch: "Attend GetWebPushKey ResolvePush Subscribe Unsubscribe SetQuietHours SendTest",
    never: "ListSubscriptions SetPushServer",
  },
  RemoteService: { never: "GetRemote SetRelay ClearRelay" },
  ReviewService: { drive: "ListChanges ReadDiff ReadPicture Revert GetRepository Commit Push OpenPullRequest" },
  RuleService: { watch: "ListRules", drive: "TestCommand AddRule RemoveRule SetAutopilot" },
  SessionService: {
    watch: "WatchSessions WatchTimeline ListItems ReadItem Search",
    answer: "Interrupt",
    drive: "SendFollowUp CancelFollowUp",
  },
  TerminalService: { drive: "ListTerminals OpenTerminal WatchTerminal WriteTerminal CloseTerminal" },
  TunnelService: { never: "Open Send" },
  WorkspaceService: {
    drive: "ListWorkspaces BrowseFolders ListFolder ReadFile WriteFile FindFiles SearchFiles",
    never: "AddRoot RemoveRoot",
  },
  WorktreeService: { drive: "ListWorktrees MergeWorktree PreviewDiscard DiscardWorktree", never: "SetSetup" },
};
const RANKS = { watch: Scope.WATCH, answer: Scope.ANSWER, drive: Scope.DRIVE, never: Infinity };
const NOT_DEVICES = {
  asker: ["AskService"],
  script: ["CompanionService"],
  visitor: ["TunnelService"],
};

const needed = new Map(
  Object.entries(LEAST).flatMap(([service, groups]) =>
    Object.entries(groups).flatMap(([least, names]) =>
      names.split(" ").map((name) => [`${service}.${name}`, RANKS[least]]),
    ),
  ),
);
const generated = join(import.meta.dirname, "../../proto-ts/src/codecompa/v1");
const modules = await Promise.all(readdirSync(generated).map((name) => import(join(generated, name))));
const methods = modules.flatMap(Object.values).flatMap((each) => (each.kind === "service" ? each.methods : []));
const nameOf = (method) => `${method.parent.name}.${method.name}`;

test("every call in proto/ has been given a scope here", () => {
  expect(methods.map(nameOf).sort()).toEqual([...needed.keys()].sort());
});

test.each(["watch", "answer", "drive"])("the scope %s is refused every call beyond it, and no other", async (name) => {
  const scope = RANKS[name];
  const { connection } = await pairPhone(await startTestBridge(), { scope });
  for (const method of methods) {
    if (needed.get(nameOf(method)) <= scope) {
      expect(() => authorize(nameOf(method), { kind: "device", scope }), nameOf(method)).not.toThrow();
    } else {
      const calling = connection.call(method, {});
      expect(await outcome(calling), nameOf(method)).toBe("PermissionDenied");
      // A handler's own refusal of the empty input would not do.
      await expect(calling, nameOf(method)).rejects.toThrow("wider scope");
    }
  }
});

test.each(Object.entries(NOT_DEVICES))("a caller of the kind %s has only %s", (kind, services) => {
  for (const method of methods.filter(({ parent }) => !services.includes(parent.name))) {
    expect(() => authorize(nameOf(method), { kind }), nameOf(method)).toThrow();
  }
});
