import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { Connection, type ConnectionView, type Pairing, pair, parseOffer, type Runtime } from "@compa/client";
import { nodeRuntime } from "@compa/client/node-runtime";
import { onTestFinished } from "vitest";

/** What a browser and Hermes use: `fetch`, and cryptography in plain JavaScript. */
export const portableRuntime: Runtime = { fetch, randomBytes };

/** An offer on loopback names no other address, so a test's client dials nothing else. */
export async function makeOffer(bridge, terms = {}) {
  const made = await bridge.owner.devices.createOffer({ host: "127.0.0.1", ...terms });
  return { ...made, offer: parseOffer(made.url) };
}

/** A connection, with every view that it has shown. It closes with the test. */
export function openPhone(pairing: Pairing, runtime: Runtime = nodeRuntime) {
  const views: ConnectionView[] = [];
  const waiting = new Set<() => void>();
  const connection = new Connection(pairing, runtime, (view) => {
    views.push(view);
    for (const check of waiting) check();
  });
  onTestFinished(() => connection.close());
  const until = (holds: (view: ConnectionView) => unknown): Promise<ConnectionView> =>
    new Promise((resolve) => {
      const check = (): void => {
        if (!holds(connection.view)) return;
        waiting.delete(check);
        resolve(connection.view);
      };
      waiting.add(check);
      check();
    });
  return {
    pairing,
    connection,
    views,
    until,
    becomes: (kind: string) => until(({ link }) => link.kind === kind),
    shows: (request: { id: string }) => until(({ inbox }) => inbox.pending.some(({ id }) => id === request.id)),
    /** The link's states in turn, without repeats. */
    states: () => views.map(({ link }) => link.kind).filter((kind, index, all) => kind !== all[index - 1]),
  };
}

export async function pairPhone(bridge, { name = "Pixel", runtime = nodeRuntime, ...terms } = {}) {
  const { offer } = await makeOffer(bridge, terms);
  const phone = openPhone(await pair(offer, name, runtime), runtime);
  await phone.becomes("online");
  return phone;
}

/** A TCP proxy on loopback that records all that passes, and can fail as a network does. */
export async function startProxy(port: number) {
  const recorded: Buffer[] = [];
  const sockets = new Set<Socket>();
  const dead = new WeakSet<Socket>();
  let passing = true;
  const forward = (from: Socket, to: Socket): void => {
    sockets.add(from);
    if (!passing) dead.add(from);
    from.on("data", (chunk) => {
      recorded.push(chunk);
      if (!dead.has(from)) to.write(chunk);
    });
    from.on("error", () => {}).on("close", () => dead.has(from) || to.end());
  };
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port, host: "127.0.0.1", noDelay: true });
    forward(near, far);
    forward(far, near);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const cut = (): void => {
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => {
    cut();
    server.close();
  });
  return {
    host: `127.0.0.1:${server.address().port}`,
    recorded: () => Buffer.concat(recorded),
    cut,
    /** The open connections go silent for good, with no close. So do new ones, until `thaw`. */
    freeze() {
      passing = false;
      for (const socket of sockets) dead.add(socket);
    },
    thaw() {
      passing = true;
    },
  };
}

export async function problems(bridge): Promise<string> {
  return (await bridge.owner.bridge.getDiagnostics({})).problems.map(({ text }) => text).join("\n");
}
