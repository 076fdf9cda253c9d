import * as z from "zod/mini";
import { hashOf } from "./tokens.ts";
import type { Verifier } from "./verifier.ts";

const TIMEOUT_MS = 5000;
const RECHECK_MS = 60_000;

const Introspection = z.object({
  active: z.boolean(),
  sub: z.nullish(z.string()),
  exp: z.nullish(z.number()),
  max_bridges: z.nullish(z.number()),
});

/** Asks a service of the operator's, by OAuth token introspection (RFC 7662). */
export function httpVerifier(url: string, authorization: string | undefined): Verifier {
  if (!/^https?:\/\/[^@/]+(?:\/|$)/i.test(url) || !URL.canParse(url)) {
    throw new Error("Give --verifier an http:// or https:// URL. Credentials go in COMPA_RELAY_VERIFIER_AUTH.");
  }
  return {
    async verify(token) {
      const response = await fetch(url, {
        method: "POST",
        headers: { accept: "application/json", ...(authorization && { authorization }) },
        body: new URLSearchParams({ token }),
        redirect: "error",
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      // What came back is never quoted, as it may repeat the token.
      const { data } = Introspection.safeParse(await response.json().catch(() => undefined));
      if (response.status !== 200) throw new Error(`It answered with status ${response.status}.`);
      if (!data) throw new Error('Its answer is not JSON of the form {"active": true}.');
      const left = (data.exp ?? Number.POSITIVE_INFINITY) * 1000 - Date.now();
      if (!data.active || left <= 0) return undefined;
      return {
        account: data.sub || hashOf(token),
        maxBridges: data.max_bridges ?? undefined,
        recheckAfterMs: Math.min(left, RECHECK_MS),
      };
    },
  };
}
