import type { Server } from "node:net";

/** The port that a listening server got, which the system chooses where zero was asked for. */
export function portOf(server: Server): number {
  const address = server.address();
  if (typeof address === "object" && address) return address.port;
  throw new Error("The server listens on no port.");
}
