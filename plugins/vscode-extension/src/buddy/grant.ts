import * as z from "zod/mini";

export const OPENAI = "https://api.openai.com/v1";

const Grant = z.object({ endpoint: z.string(), key: z.string() });

/** The person's yes to one endpoint, with its key if it needs one. */
export type Grant = z.infer<typeof Grant>;

/** One spelling for each base URL, or undefined if the setting is not one. */
export function endpointIn(setting: string): string | undefined {
  const text = setting.trim() || OPENAI;
  if (!URL.canParse(text)) return undefined;
  const url = new URL(text);
  if (!/^https?:$/.test(url.protocol) || url.username || url.password || url.search) return undefined;
  return url.origin + url.pathname.replace(/(\/chat\/completions)?\/*$/, "");
}

export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A yes that was given to another endpoint is no yes. */
export function grantFor(endpoint: string | undefined, stored: string | undefined): Grant | undefined {
  const grant = Grant.safeParse(jsonIn(stored ?? "")).data;
  return grant?.endpoint === endpoint ? grant : undefined;
}

export function faultInKey(key: string, endpoint: string): string | undefined {
  if (!key && endpoint === OPENAI) return "OpenAI needs a key. Make one at platform.openai.com/api-keys.";
  return /^[!-~]*$/.test(key) ? undefined : "A key has no spaces or special characters. Copy it again.";
}
