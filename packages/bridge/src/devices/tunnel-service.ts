import type { TunnelService } from "@compa/proto/tunnel";
import { plainAddress } from "@compa/serve/address";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Caller } from "../server/access.ts";
import type { Handlers } from "../server/api.ts";
import { networkOf } from "./addresses.ts";
import type { Gate } from "./gate.ts";
import type { Links } from "./links.ts";

function visitor(caller: Caller): Extract<Caller, { kind: "visitor" }> {
  if (caller.kind === "visitor") return caller;
  throw new ConnectError("A tunnel is opened over TCP, with no credential.", Code.PermissionDenied);
}

/** Carries links over HTTP. */
export function tunnelHandlers(gate: Gate, links: Links): Handlers<typeof TunnelService> {
  return {
    async *open({ record: greeting }, { caller, signal }) {
      const { remoteAddress, localAddress, origin } = visitor(caller);
      const address = plainAddress(remoteAddress);
      const network = networkOf(address, plainAddress(localAddress));
      const { reply, candidate } = gate.greet(greeting, { address, network, origin });
      if (!candidate) {
        yield { record: reply };
        return;
      }

      let wake: (() => void) | undefined;
      const { id, end } = links.open(candidate, () => {
        // After the promises that are due, so that a reply and the feed entries that it caused share one frame.
        if (wake) process.nextTick(wake);
        wake = undefined;
      });
      signal.addEventListener("abort", () => end.link.close());
      try {
        yield { record: reply, linkId: id };
        while (!signal.aborted) {
          const record = end.link.take();
          if (record) yield { record };
          else if (end.link.ended) return;
          else {
            await new Promise<void>((resolve) => {
              wake = resolve;
            });
          }
        }
      } finally {
        end.link.close();
      }
    },

    send({ linkId, records }, { caller }) {
      const link = links.get(linkId);
      // A link's id is in the clear, so a bystander who read it is not let near the link.
      if (link?.source.address !== plainAddress(visitor(caller).remoteAddress)) {
        throw new ConnectError("That link has ended. Open a new one.", Code.NotFound);
      }
      for (const record of records) link.end.link.receive(record);
      return {};
    },
  };
}
