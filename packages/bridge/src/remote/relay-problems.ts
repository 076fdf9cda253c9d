import { CLOSE } from "@compa/serve/relay-socket";

/** Why there is no link. The words are ours alone, since a relay's could say anything. */
export interface Problem {
  text: string;
  /** The relay turned the token down. */
  refused?: boolean;
  /** Where trying again soon would not help. */
  retryInMs?: number;
}

const TOKEN_REFUSED: Problem = {
  text: 'The relay refused the token. Get one with "compa relay token" on the relay, then run "compa remote URL --token TOKEN".',
  refused: true,
  retryInMs: 30_000,
};
const NOT_A_RELAY: Problem = {
  text: "No relay answered at that URL. Check the URL, and that any proxy in front of the relay passes WebSockets.",
};
export const NO_ANSWER: Problem = {
  text: "The relay did not answer. Check the URL and the network.",
};

const BY_STATUS: Record<number, Problem> = {
  401: TOKEN_REFUSED,
  403: { text: "A proxy or firewall forbids the way to the relay. Ask its operator to allow WebSockets to it." },
  407: { text: 'The proxy wants a password. Put it in HTTPS_PROXY, then run "compa restart".', retryInMs: 30_000 },
  429: { text: "The relay has had too many tries from here. Wait a minute.", retryInMs: 10_000 },
};

const BY_CLOSE_CODE: Record<number, Problem> = {
  [CLOSE.tokenRefused]: TOKEN_REFUSED,
  [CLOSE.broken]: { text: "The relay and this bridge did not understand each other. Update both." },
  [CLOSE.proofRefused]: {
    text: "The relay did not accept this bridge's proof of its key. Update both.",
    retryInMs: 30_000,
  },
  [CLOSE.overQuota]: {
    text: "The relay is full, or this token has all the computers that it may. Ask the relay's operator.",
    retryInMs: 10_000,
  },
  [CLOSE.replaced]: {
    text: "Another bridge with this one's key took its place. If COMPA_HOME was copied to another computer, delete the copy.",
  },
};

export function problemOfStatus(status: number): Problem {
  return (
    BY_STATUS[status] ??
    (status >= 500 ? { text: `The relay is not ready (HTTP ${status}). Try again shortly.` } : NOT_A_RELAY)
  );
}

export function problemOfClose(code: number): Problem {
  return BY_CLOSE_CODE[code] ?? { text: "The connection to the relay ended." };
}

export function problemOfError({ code }: NodeJS.ErrnoException, proxy: string): Problem {
  if (code && /CERT|SIGNATURE|ISSUER/.test(code)) {
    const next = 'If it is your own, name its issuer in NODE_EXTRA_CA_CERTS, then run "compa restart".';
    return { text: `The relay's certificate is not trusted (${code}). ${next}` };
  }
  if (code === "EPROTO") return { text: "No HTTPS is served at that URL. Check its port, and whether it is http://." };
  if (!code || code.startsWith("HPE_")) return NOT_A_RELAY;
  if (proxy) return { text: `Cannot get through the proxy at ${proxy} (${code}). Check HTTPS_PROXY.` };
  return { text: `Cannot reach the relay (${code}). Check the URL, the network and that the relay runs.` };
}
