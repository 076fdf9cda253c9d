import { create, type MessageInitShape, toJsonString } from "@bufbuild/protobuf";
import { WebPushMessageSchema } from "@compa/proto/push";
import { encrypt, generateVAPIDKeys, getVapidHeaders } from "web-push";
import type { Settings } from "../journal/settings.ts";
import { type Delivery, deliveryOf, post, TTL_SECONDS } from "./delivery.ts";
import { isUrgent, type Topic } from "./news.ts";
import type { WebEndpoint } from "./subscriptions.ts";
import { fullMessage, smallMessage } from "./web-message.ts";

const ENCODING = "aes128gcm";
/** Whom a push service may contact. Apple refuses a local or reserved name. */
const SUBJECT = "https://www.npmjs.com/package/code-compa";

export function vapidKeys(settings: Settings): { publicKey: string; privateKey: string } {
  return JSON.parse(settings.ensure("push-key", () => JSON.stringify(generateVAPIDKeys())));
}

export async function sendWebPush(
  settings: Settings,
  to: WebEndpoint,
  topic: Topic,
  mayAnswer: boolean,
): Promise<Delivery> {
  const url = new URL(to.url);
  const { publicKey, privateKey } = vapidKeys(settings);
  const headers = {
    authorization: getVapidHeaders(url.origin, SUBJECT, publicKey, privateKey, ENCODING).Authorization,
    "content-encoding": ENCODING,
    "content-type": "application/octet-stream",
    ttl: String(TTL_SECONDS),
    urgency: isUrgent(topic) ? "high" : "normal",
  };
  const send = (message: MessageInitShape<typeof WebPushMessageSchema>) => {
    const text = toJsonString(WebPushMessageSchema, create(WebPushMessageSchema, message));
    return post(url, headers, encrypt(to.p256dh, to.auth, text, ENCODING).cipherText);
  };
  let reply = await send(fullMessage(topic, mayAnswer));
  if (reply.status === 413) reply = await send(smallMessage(topic));
  // RFC 8030 says 404 for an expired subscription, and most services say 410.
  return deliveryOf(reply.status === 404 ? { ...reply, status: 410 } : reply);
}
