import { join } from "node:path";
import { unescape as decoded } from "node:querystring";
import type { Action } from "@compa/risk";
import { ToolError } from "../tool.ts";

/** What counts as localhost, in the form of Chrome's host patterns. Chrome looks none of them up in the DNS. */
export const LOCAL_HOSTS = ["localhost", "*.localhost", "127.0.0.1", "[::1]"];

/** With or without a port. */
export function isLocal(host: string): boolean {
  const name = host.replace(/:\d+$/, "");
  return LOCAL_HOSTS.some((local) => (local.startsWith("*") ? name.endsWith(local.slice(1)) : name === local));
}

/** What one answer covers: a name with one port, or with both of the web's usual two. */
export function hostOf({ hostname, port }: { hostname: string; port: string | number }): string {
  return ["", "80", "443"].includes(String(port)) ? hostname : `${hostname}:${port}`;
}

/** Takes "localhost:3000" too. Any scheme but HTTP's could read files or settings without the gate. */
export function webAddress(given: string): URL {
  const text = given.trim();
  const hasScheme = /^[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i.test(text);
  const full = hasScheme ? text : `http://${text}`;
  const url = /^[./\\]/.test(text) || !URL.canParse(full) ? undefined : new URL(full);
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new ToolError(
    "The browser opens only http and https addresses, such as http://localhost:3000/. To see a file, serve its folder with a background job and open that.",
  );
}

/**
 * A development server hands out the workspace's files, and Vite's others too under /@fs/. So a local address is rated
 * as a read of the file that it may stand for, and /.env asks just as reading .env does.
 */
export function readOf(url: URL, workspace: string): Action {
  if (!isLocal(url.hostname)) return { kind: "fetch", url: url.href };
  const path = decoded(url.pathname);
  return { kind: "read", path: path.startsWith("/@fs/") ? path.slice("/@fs".length) : join(workspace, path) };
}
