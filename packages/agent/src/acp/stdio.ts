// `compa agent --acp`: Codra on stdin and stdout.
import { Readable, Writable } from "node:stream";
import { ndJsonStream } from "@agentclientprotocol/sdk";
import { withoutKeys } from "../model/keys.ts";
import { Secrecy } from "../run/secrecy.ts";
import { type AgentOptions, serve } from "./server.ts";

/** For tools to end their processes, after the client has gone. */
const CLOSING_MS = 8000;

/** Ends the process when stdin ends or a signal comes, once every tool has closed. */
export async function serveStdio(options: AgentOptions): Promise<void> {
  const env = { ...options.env };
  // A library that starts a process would pass it our environment.
  const kept = withoutKeys(process.env);
  for (const name of Object.keys(process.env)) if (!(name in kept)) delete process.env[name];
  // A library's chatter would break the protocol.
  console.log = console.info = console.debug = console.error;

  const input = Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>;
  const served = serve(ndJsonStream(Writable.toWeb(process.stdout), input), { ...options, env });
  const end = (): void => {
    setTimeout(() => process.exit(), CLOSING_MS);
    served.end();
  };
  process.stdin.once("close", end);
  process.stdout.on("error", end);
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, end);
  process.on("uncaughtException", (error) => {
    console.error(new Secrecy(env).hide(error.stack ?? String(error)));
    process.exitCode = 1;
    end();
  });
  await served.ended;
  process.exit();
}
