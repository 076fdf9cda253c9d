// How the browser's calls show. A `fetch` with only these fields is the card that rules about hosts apply to.
import type { Showing } from "../tool.ts";
import { hostOf, isLocal } from "./address.ts";
import type { Question } from "./hosts.ts";
import type { Described } from "./page.ts";

const reach = (host: string) => `Allowing it lets the browser reach ${host} for the rest of this session.`;

export function openShowing(url: URL): Showing {
  const description = isLocal(url.hostname) ? undefined : `Opens it in Codra's browser. ${reach(hostOf(url))}`;
  return { title: `Open ${url.href}`, kind: "fetch", rawInput: { url: url.href, ...(description && { description }) } };
}

export function hostShowing({ host, url }: Question): Showing {
  const description = `The page in Codra's browser wants to leave localhost. ${reach(host)}`;
  return { title: `Let the browser reach ${host}`, kind: "fetch", rawInput: { url, description } };
}

/** `details` are the call's other inputs. One that is false is left out. */
export function actShowing(verb: string, { element, page }: Described, details: object): Showing {
  const given = Object.entries(details).filter(([, value]) => value !== undefined && value !== false);
  return { title: `${verb} ${element}`, kind: "other", rawInput: { element, page, ...Object.fromEntries(given) } };
}
