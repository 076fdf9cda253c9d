import type { OwnerClient } from "@compa/client/node";
import type { Device } from "@compa/proto/device";

/** What to say after the first pairing of its kind, while nothing would buzz a locked phone. */
export async function missingPush({ devices, push }: OwnerClient, device: Device): Promise<string | undefined> {
  const others = (await devices.listDevices({})).devices.filter(({ id }) => id !== device.id);
  if (others.some(({ plainHttp }) => plainHttp === device.plainHttp)) return undefined;
  if ((await push.listSubscriptions({})).subscriptions.length > 0) return undefined;
  return device.plainHttp
    ? "A plain-HTTP page cannot buzz a locked phone. The ntfy app can."
    : "To buzz a locked phone, turn on notifications in the app, or use the ntfy app.";
}
