// From the settings and the environment to one model, at one address, with the key that is meant for that address.
import type { Settings } from "../settings.ts";
import { hideKeys } from "./keys.ts";
import type { Model } from "./model.ts";
import { COMPATIBLE, type Provider, SERVER_KEY, VENDORS, type Vendor } from "./providers.ts";
import { type Patience, remoteModel } from "./remote-model.ts";
import type { Route } from "./route.ts";

/** Its message says how to set one up. */
export class NoModel extends Error {}

const LOCAL_EXAMPLE = "--base-url http://localhost:11434/v1";
const KEY_NAMES = VENDORS.map((vendor) => vendor.keyVariables[0]).join(", ");
const SET_UP =
  `No model is set up. Set one of ${KEY_NAMES}; for the app, then run "compa restart" in that shell. ` +
  'For a local server such as Ollama, put "baseUrl" and "model" in ~/.compa/codra.json, ' +
  `or run "compa agent ${LOCAL_EXAMPLE} --model NAME".`;

function keyIn(env: NodeJS.ProcessEnv, names: string[]): Pick<Route, "key" | "keyVariable"> | undefined {
  const keyVariable = names.find((name) => env[name]?.trim());
  if (!keyVariable) return undefined;
  const key = env[keyVariable]?.trim() ?? "";
  if (/^[!-~]+$/.test(key)) return { key, keyVariable };
  throw new NoModel(`${keyVariable} holds a space or another character that no key has. Copy the key again.`);
}

/** The text is never repeated, since it may hold a password. */
function baseUrlOf(text: string, source: string, provider: Provider): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new NoModel(`${source} must start with http:// or https://, as in http://localhost:11434/v1.`);
  }
  if (url.username || url.password || url.search || url.hash) {
    throw new NoModel(`${source} may hold no password and no query. Put the server's key in ${SERVER_KEY}.`);
  }
  const path = url.pathname.replace(/(?:\/chat\/completions|\/responses|\/messages)?\/*$/, "");
  // By custom OpenAI's base URLs include the version, and the others' do not.
  const isWhole = provider === COMPATIBLE || provider.name === "openai" ? path : /\/v\d\w*$/.test(path);
  url.pathname = isWhole ? path : `${path}/${provider.version}`;
  return url;
}

/** A server's own names may start with "openai/", so with a base URL only a colon names the provider. */
function split(name: string, hasUrl: boolean): { provider?: Provider; model: string } {
  const [, prefix, rest = ""] = (hasUrl ? /^(\w+):(.*)$/ : /^(\w+)[:/](.*)$/).exec(name) ?? [];
  const provider = [...VENDORS, COMPATIBLE].find((each) => each.name === prefix?.toLowerCase());
  if (provider) return { provider, model: rest };
  return { provider: VENDORS.find((vendor) => vendor.ownModels.test(name)), model: name };
}

const vendorOf = (provider?: Provider): Vendor | undefined => VENDORS.find((vendor) => vendor === provider);

function toServer(baseUrl: string, name: string, env: NodeJS.ProcessEnv): Route {
  const { provider = COMPATIBLE, model } = split(name, true);
  const url = baseUrlOf(baseUrl, "The base URL", provider);
  const owner = VENDORS.find((vendor) => vendor.url === url.origin);
  return {
    provider,
    // A server with one model, such as llama.cpp, takes any name.
    model: model || vendorOf(provider)?.defaultModel || "default",
    url,
    ...(keyIn(env, owner?.keyVariables ?? [SERVER_KEY]) ?? {
      key: "",
      keyVariable: owner?.keyVariables[0] ?? SERVER_KEY,
    }),
  };
}

function toVendor(name: string, env: NodeJS.ProcessEnv): Route {
  const { provider, model } = split(name, false);
  const vendor = name ? vendorOf(provider) : VENDORS.find((each) => keyIn(env, each.keyVariables));
  if (!vendor && !name) throw new NoModel(SET_UP);
  if (!vendor) {
    const prefixes = VENDORS.map((each) => `"${each.name}:"`).join(", ");
    throw new NoModel(
      `Who serves the model "${name}"? Name its server, as in ${LOCAL_EXAMPLE}, or start its name with one of ${prefixes}.`,
    );
  }
  const key = keyIn(env, vendor.keyVariables);
  if (!key) {
    throw new NoModel(
      `The model "${name}" needs a key. Set ${vendor.keyVariables[0]}, and run "compa restart" in that shell.`,
    );
  }
  const url = baseUrlOf(env[vendor.urlVariable]?.trim() || vendor.url, vendor.urlVariable, vendor);
  return { provider: vendor, model: model || vendor.defaultModel, url, ...key };
}

type Choice = Pick<Settings, "model" | "baseUrl" | "contextSize" | "price">;

export function chooseRoute({ baseUrl, model = "" }: Choice, env: NodeJS.ProcessEnv): Route {
  return baseUrl ? toServer(baseUrl, model, env) : toVendor(model, env);
}

/** Loads no provider until the first step. Throws `NoModel`. */
export function chooseModel(settings: Choice, env: NodeJS.ProcessEnv, patience?: Patience): Model {
  const { contextSize, price } = settings;
  return remoteModel(chooseRoute(settings, env), { contextSize, price, patience, hide: (text) => hideKeys(text, env) });
}
