import { type Delivery, deliveryOf, post } from "./delivery.ts";
import { APP_NAME, fixedText, isUrgent, type Topic } from "./news.ts";

/** The web app takes the id in its query, and the native one as a route. */
function tapUrl(appUrl: string, id: string): string {
  return appUrl.startsWith("http") ? `${appUrl}?push=${id}` : `${appUrl}push/${id}`;
}

export async function sendNtfy(url: string, topic: Topic, id: string, appUrl: string | undefined): Promise<Delivery> {
  const headers = { title: APP_NAME, priority: isUrgent(topic) ? "4" : "3", "content-type": "text/plain" };
  const send = (click?: string) => post(new URL(url), { ...headers, ...(click && { click }) }, fixedText(topic));
  const reply = await send(appUrl && tapUrl(appUrl, id));
  return deliveryOf(reply.status === 413 && appUrl ? await send() : reply);
}
