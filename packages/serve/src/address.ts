import type { Server } from "node:net";

/** The port that a listening server got, which the system chooses where zero was asked for. */
export function portOf(server: Server): number {
  const address = server.address();
  if (typeof address === "object" && address) return address.port;
  throw new Error("The server listens on no port.");
}

/** A socket that listens on both families reports IPv4 peers in IPv6 form. */
export function plainAddress(address: string): string {
  return address.replace(/^::ffff:(?=\d+\.)/i, "");
}
