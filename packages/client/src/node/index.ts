import { Agent } from "node:http";
import { type Home, readToken } from "@compa/local/home";
import { socketAddress } from "@compa/local/socket/address";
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
import { type Client, Code, ConnectError, createClient, type Interceptor, type Transport } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-node";
import { isNoBridge, NO_BRIDGE } from "./failures.ts";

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

/** The token and the address are read for each call, so one client serves before, between and after bridges. */
function localTransport(home: Home): Transport {
  const authenticate: Interceptor = (next) => async (request) => {
    try {
      request.header.set("Authorization", `Bearer ${readToken(home.ownerToken)}`);
      return await next(request);
    } catch (error) {
      throw isNoBridge(error) ? new ConnectError(NO_BRIDGE, Code.Unavailable, undefined, undefined, error) : error;
    }
  };
  return createConnectTransport({
    httpVersion: "1.1",
    baseUrl: "http://localhost",
    acceptCompression: [],
    interceptors: [authenticate],
    nodeOptions: {
      // The global agent may be set up to use a proxy.
      agent: new Agent({ keepAlive: true }),
      get socketPath(): string {
        return socketAddress(home);
      },
    },
  });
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
