// Ports on this computer's own loopback.
import { connect, createServer, type Server, type Socket } from "node:net";
import { ToolError } from "../tool.ts";

const LOOPBACKS = ["127.0.0.1", "::1"];

function accepts(host: string, port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ host, port }).on("error", () => resolve(false));
    socket.on("connect", () => resolve(Boolean(socket.destroy())));
  });
}

export async function isServed(port: number): Promise<boolean> {
  return (await Promise.all(LOOPBACKS.map((host) => accepts(host, port)))).includes(true);
}

/** Takes the port on both loopbacks, since a browser may try either for `localhost`. Returns the way to let it go. */
export async function holdPort(port: number, onConnection: (socket: Socket) => void): Promise<() => void> {
  const servers: Server[] = [];
  const release = (): void => {
    for (const server of servers) server.close();
  };
  for (const host of LOOPBACKS) {
    const server = createServer({ pauseOnConnect: true }, onConnection).unref();
    servers.push(server);
    const error = await new Promise<NodeJS.ErrnoException | undefined>((resolve) => {
      server.on("error", resolve).listen(port, host, () => resolve(undefined));
    });
    const lacksAddress = error?.code === "EADDRNOTAVAIL" || error?.code === "EAFNOSUPPORT";
    if (error && !lacksAddress) {
      release();
      throw new ToolError(`Port ${port} is taken on this computer (${error.code}). Start the server on another port.`);
    }
  }
  return release;
}
