import type { Home } from "@compa/local/home";
import { BridgeService } from "@compa/proto/bridge";
import { CheckpointService } from "@compa/proto/checkpoint";
import { CompanionService } from "@compa/proto/companion";
import { DeviceService } from "@compa/proto/device";
import { DrivenService } from "@compa/proto/driven";
import { HttpsService } from "@compa/proto/https";
import { InboxService } from "@compa/proto/inbox";
import { PushService } from "@compa/proto/push";
import { RemoteService } from "@compa/proto/remote";
import { SessionService } from "@compa/proto/session";
import { WorkspaceService } from "@compa/proto/workspace";
import { WorktreeService } from "@compa/proto/worktree";
import { type Client, createClient } from "@connectrpc/connect";
import { localTransport } from "./transport.ts";

export interface OwnerClient {
  inbox: Client<typeof InboxService>;
  sessions: Client<typeof SessionService>;
  driven: Client<typeof DrivenService>;
  devices: Client<typeof DeviceService>;
  push: Client<typeof PushService>;
  https: Client<typeof HttpsService>;
  checkpoints: Client<typeof CheckpointService>;
  workspaces: Client<typeof WorkspaceService>;
  worktrees: Client<typeof WorktreeService>;
  remote: Client<typeof RemoteService>;
  bridge: Client<typeof BridgeService>;
  companion: Client<typeof CompanionService>;
}

export function ownerClient(home: Home): OwnerClient {
  const transport = localTransport(home);
  return {
    inbox: createClient(InboxService, transport),
    sessions: createClient(SessionService, transport),
    driven: createClient(DrivenService, transport),
    devices: createClient(DeviceService, transport),
    push: createClient(PushService, transport),
    https: createClient(HttpsService, transport),
    checkpoints: createClient(CheckpointService, transport),
    workspaces: createClient(WorkspaceService, transport),
    worktrees: createClient(WorktreeService, transport),
    remote: createClient(RemoteService, transport),
    bridge: createClient(BridgeService, transport),
    companion: createClient(CompanionService, transport),
  };
}
