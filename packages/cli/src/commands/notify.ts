import type { OwnerClient } from "@compa/client/node";
import { describeQuietHours, ntfyTopicOf, parseQuietHours } from "@compa/client/push-words";
import { Channel, type Subscription } from "@compa/proto/push";
import type { Context } from "../context.ts";
import { ensureBridge, reachBridge } from "../owner.ts";
import { askLine } from "../terminal/confirm.ts";
import { qrLines } from "../terminal/qr.ts";
import { oneLine, printJson } from "../terminal/text.ts";

interface Options {
  device?: string;
}

const CHANNELS = { ntfy: Channel.NTFY, "web-push": Channel.WEB_PUSH, expo: Channel.EXPO };
const TEST_SENT = "A test push was sent.";

function channelName({ channel }: Subscription): string {
  return Channel[channel].toLowerCase().replace("_", "-");
}

function asJson(subscription: Subscription): object {
  const { deviceId, deviceName, channel, address, quietHours, timeZone, problem } = subscription;
  return {
    device: deviceId || null,
    name: deviceName || null,
    channel: channelName(subscription),
    url: channel === Channel.NTFY ? address : null,
    quietHours: quietHours ? describeQuietHours(quietHours) : null,
    timeZone,
    problem: problem || null,
  };
}

function readerOf({ deviceName }: Subscription): string {
  return oneLine(deviceName) || "the first phone that you pair";
}

function asLines(subscription: Subscription): string[] {
  const { deviceId, channel, address, quietHours, timeZone, problem } = subscription;
  return [
    `${deviceId.padEnd(8)}  ${channelName(subscription).padEnd(8)}  ${readerOf(subscription)}`,
    ...[
      channel === Channel.NTFY && address,
      quietHours && `Quiet ${describeQuietHours(quietHours)}, ${timeZone}`,
      problem,
    ].flatMap((text) => (text ? [`  ${oneLine(text)}`] : [])),
  ];
}

async function printSubscriptions(context: Context, { push }: OwnerClient): Promise<void> {
  const { subscriptions } = await push.listSubscriptions({});
  if (context.json) return printJson(subscriptions.map(asJson));
  console.log(
    subscriptions.flatMap(asLines).join("\n") || 'Notifications are off. Turn them on with "compa notify ntfy".',
  );
}

export async function list(context: Context): Promise<void> {
  await printSubscriptions(context, await reachBridge(context));
}

function printInstructions(subscription: Subscription, withCode: boolean): void {
  const { server, topic } = ntfyTopicOf(subscription.address);
  const lines = [
    `ntfy is on for ${readerOf(subscription)}. It gets fixed sentences, never a command.`,
    `In the ntfy app, subscribe to the topic ${topic}`,
    `on ${server}, and keep it to yourself. A paired phone has it under Settings.`,
  ];
  const rows = process.stdout.rows - lines.length - 1;
  console.log(
    [...lines, ...(withCode ? qrLines(subscription.address, rows, true) : [subscription.address])].join("\n"),
  );
}

export async function ntfy(context: Context, url: string | undefined, { device }: Options): Promise<void> {
  const { push } = await ensureBridge(context);
  const { subscription } = await push.subscribe({ deviceId: device, channel: { case: "ntfy", value: { url } } });
  if (!subscription) throw new Error('The bridge kept no subscription. Run "compa doctor".');
  if (context.json) printJson(asJson(subscription));
  else printInstructions(subscription, context.interactive);
  if (context.interactive) await askLine("Once you have subscribed, press Enter for a test push. ");
  await push.sendTest({ deviceId: subscription.deviceId });
  if (!context.json) console.log(`${TEST_SENT} For another, run "compa notify test".`);
}

export async function off(context: Context, { device }: Options): Promise<void> {
  await (await ensureBridge(context)).push.unsubscribe({ deviceId: device });
  console.log(`Notifications are off${device ? ` for ${oneLine(device)}` : ""}.`);
}

export async function test(context: Context, { device }: Options): Promise<void> {
  await (await ensureBridge(context)).push.sendTest({ deviceId: device });
  console.log(TEST_SENT);
}

export async function quiet(context: Context, hours: string, { device }: Options): Promise<void> {
  const quietHours = parseQuietHours(hours);
  if (!quietHours && hours !== "off")
    throw new Error('Give two different times of day, such as 22:00-07:00, or "off".');
  const client = await ensureBridge(context);
  await client.push.setQuietHours({ deviceId: device, quietHours });
  await printSubscriptions(context, client);
}

export async function server(context: Context, name: keyof typeof CHANNELS, url: string): Promise<void> {
  const { push } = await ensureBridge(context);
  await push.setPushServer({ channel: CHANNELS[name], url: url === "default" ? "" : url });
  console.log(name === "ntfy" ? "New topics will be on that server." : "The server is set.");
}
