// The part of the `tailscale` command that we use, as its source reads. Its state is tailscale.json in HOME.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const NAME = "desk.tail1234.ts.net";
const file = join(process.env.HOME, "tailscale.json");
const state = JSON.parse(readFileSync(file, "utf8"));
const line = process.argv.slice(2).join(" ");
const [, port, proxy] =
  /^serve (?:--bg --https=(?=\d+ http)|--https=(?=\d+ --set-path=\/ off$))(\d+) (.*)$/.exec(line) ?? [];

if (line === "status --json")
  console.log(JSON.stringify({ BackendState: state.backend, Self: { DNSName: `${NAME}.` } }));
else if (line === "serve status --json") console.log(JSON.stringify(state.serve ?? null));
else if (!port) process.exit(1);
else if (!state.httpsEnabled) console.log("Serve is not enabled on your tailnet.");
else {
  const on = proxy.startsWith("http");
  state.serve = {
    TCP: { ...state.serve?.TCP, [port]: on ? { HTTPS: true } : undefined },
    Web: { ...state.serve?.Web, [`${NAME}:${port}`]: on ? { Handlers: { "/": { Proxy: proxy } } } : undefined },
  };
  writeFileSync(file, JSON.stringify(state));
}
