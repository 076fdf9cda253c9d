import { TunnelService } from "@compa/proto/tunnel";
import type { Post } from "./runtime.ts";

const PRIVATE_SUBNET = /^(10\.\d+\.\d+|172\.(1[6-9]|2\d|3[01])\.\d+|192\.168\.\d+)\.(?=\d+$)/;
const HOSTS_IN_SUBNET = 254;
const AT_ONCE = 32;
const ANSWER_WITHIN_MS = 700;

/** The phone's neighbours at the bridge's port, if the bridge was ever on a private subnet with this numbering. */
export function neighbours(ownAddress: string, known: readonly string[]): string[] {
  const [subnet] = PRIVATE_SUBNET.exec(ownAddress) ?? [];
  const port = subnet && known.find((address) => address.startsWith(`http://${subnet}`))?.split(":")[2];
  if (!port) return [];
  return Array.from({ length: HOSTS_IN_SUBNET }, (_, index) => `${subnet}${index + 1}`)
    .filter((host) => host !== ownAddress)
    .map((host) => `http://${host}:${port}`)
    .filter((address) => !known.includes(address));
}

/** An empty Send, which a bridge turns down. A greeting for each address would cost a phone too much cryptography. */
function answers(post: Post, address: string): Promise<boolean> {
  return new Promise((resolve) => {
    const finish = (answered: boolean): void => {
      resolve(answered);
      clearTimeout(timer);
      abort();
    };
    const abort = post({
      url: `${address}/${TunnelService.typeName}/Send`,
      contentType: "application/proto",
      body: new Uint8Array(0),
      answered: (status) => finish(status === 404),
      done: () => finish(false),
    });
    const timer = setTimeout(() => finish(false), ANSWER_WITHIN_MS);
  });
}

/** Reports the addresses that answer as a bridge would, for as long as they are `wanted`. A handshake tells which is ours. */
export async function search(
  post: Post,
  addresses: string[],
  events: { wanted(): boolean; found(address: string): void },
): Promise<void> {
  const untried = [...addresses];
  const work = async (): Promise<void> => {
    for (let address = untried.shift(); address && events.wanted(); address = untried.shift()) {
      if (await answers(post, address)) events.found(address);
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
}
