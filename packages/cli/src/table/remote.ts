import { DEFAULT_LIMITS } from "@compa/relay/limits";
import { type Command, Option } from "commander";
import type { Context } from "../context.ts";
import { group, JSON_FLAG, parseCount, parsePort } from "./options.ts";

const RELAY_PORT = 8780;

export function defineRemote(program: Command, context: Context): void {
  const command = group(program, "From other networks:");
  const remote = command("remote [url]", "show how phones reach the bridge, or point it at a relay")
    .option("--token <token>", 'from "compa relay token"; - reads it from stdin')
    .option("--app-url <url>", "where offers open the web app, if not at the relay")
    .option("--cert <file>", "serve HTTPS from this computer with this PEM chain")
    .option("--key <file>", "its key")
    .option("--host <host>", "a name in it that leads here, with a port if not 8443")
    .option(...JSON_FLAG)
    .action(async (url, options) => (await import("../commands/remote.ts")).remote(context, url, options));
  remote
    .command("tailscale")
    .description("serve HTTPS to your tailnet")
    .option(...JSON_FLAG)
    .action(async () => (await import("../commands/remote.ts")).tailscale(context));
  remote
    .command("off")
    .description("go back to this network alone")
    .option(...JSON_FLAG)
    .action(async () => (await import("../commands/remote.ts")).off(context));
  const relaying = (): Promise<typeof import("../commands/relay.ts")> => import("../commands/relay.ts");
  const relay = command("relay", "run a relay in the foreground, and print its port")
    .option("--port <port>", "the port", parsePort, RELAY_PORT)
    .option("--listen <address>", "the address to listen on (default: all)")
    .option("--tls-cert <file>", "serve HTTPS with this PEM chain, and follow its renewals")
    .option("--tls-key <file>", "its key")
    .option("--proxies <count>", "how many proxies of yours add to X-Forwarded-For", parseCount)
    .addOption(new Option("--nats <url>", "work as one with the other relays on this NATS").env("COMPA_RELAY_NATS"))
    .option("--verifier <url>", "have this service judge tokens, in place of the relay's own")
    .option("--max-bridges <count>", "bridges at once", parseCount, DEFAULT_LIMITS.maxBridges)
    .option("--max-links <count>", "devices' links at once", parseCount, DEFAULT_LIMITS.maxLinks)
    .option("--bridges-per-token <count>", "bridges for each token", parseCount, DEFAULT_LIMITS.bridgesPerToken)
    .option("--kilobytes-per-second <count>", "for each bridge", parseCount, DEFAULT_LIMITS.kilobytesPerSecond)
    .option("--opens-per-minute <count>", "new links for each client", parseCount, DEFAULT_LIMITS.opensPerMinute)
    .action(async (options) => (await relaying()).serve(context, options));
  const relayToken = relay
    .command("token")
    .description("print a new token for a bridge; or list or revoke them")
    .option("--label <text>", "whose it is, for the list")
    .option("--json", "print {id, token}")
    .action(async (options) => (await relaying()).issueToken(context, options.label));
  relayToken
    .command("list")
    .description("list the tokens in force")
    .option(...JSON_FLAG)
    .action(async () => (await relaying()).listTokens(context));
  relayToken
    .command("revoke <id>")
    .description("revoke a token, and drop its bridges")
    .action(async (id) => (await relaying()).revokeToken(context, id));
  relay
    .command("app <folder>")
    .description('write the web app to a folder, to host it yourself for "remote --app-url"')
    .action(async (folder) => (await relaying()).copyApp(context, folder));
}
