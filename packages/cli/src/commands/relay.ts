import { dirname, join, resolve } from "node:path";
import type * as RelayProgram from "@compa/relay/main";
import { loadBundle } from "../bin/load-bundle.ts";
import type { Context } from "../context.ts";
import { oneLine, printJson } from "../terminal/text.ts";

function program({ installation }: Context): typeof RelayProgram {
  return loadBundle(join(dirname(installation.bin), "relay"));
}

export function serve(context: Context, options: RelayProgram.ServeOptions): Promise<void> {
  return program(context).serve(context.home, context.installation.webRoot, options);
}

/** The token alone goes to stdout, for `--token "$(compa relay token)"`. */
export function issueToken(context: Context, label = ""): void {
  const { id, token } = program(context).issueToken(context.home, label);
  if (context.json) printJson({ id, token });
  else console.log(token);
  if (!context.interactive) return;
  console.error(`\nThat is token ${id}, shown only now. On your computer, run "compa remote RELAY_URL --token TOKEN".`);
}

export function listTokens(context: Context): void {
  const tokens = program(context).listTokens(context.home);
  const lines = tokens.map(({ id, label, createdAt }) => `${id}  ${createdAt.slice(0, 10)}  ${oneLine(label)}`.trim());
  if (context.json) printJson(tokens);
  else console.log(lines.join("\n") || 'There is no token. Make one with "compa relay token".');
}

export function revokeToken(context: Context, given: string): void {
  console.log(`Revoked ${program(context).revokeToken(context.home, given)}. Its bridges are dropped within seconds.`);
}

export function copyApp(context: Context, folder: string): void {
  program(context).copyApp(context.installation.webRoot, resolve(folder));
  console.log(`Wrote the web app to ${oneLine(resolve(folder))}.`);
  console.log('Serve that folder over HTTPS, then run "compa remote --app-url https://ITS_ADDRESS".');
}
