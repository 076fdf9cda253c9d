import { type Device, Scope } from "@compa/proto/device";
import type { Context } from "../context.ts";
import { reachBridge } from "../owner.ts";
import { ago, oneLine, printJson } from "../terminal/text.ts";

function scopeName({ scope }: Device): string {
  return Scope[scope].toLowerCase();
}

function asJson(device: Device): object {
  const { id, name, connected, pairedAt, lastSeenAt, plainHttp, driveUntil, workspaces } = device;
  return {
    id,
    name,
    scope: scopeName(device),
    connected,
    pairedAt,
    lastSeenAt,
    plainHttp,
    driveUntil: driveUntil || null,
    workspaces,
    successorOf: device.successorOf || null,
    terminal: device.terminal,
  };
}

function asLine(device: Device): string {
  const seen = device.connected ? "connected" : `seen ${ago(device.lastSeenAt)}`;
  const lapsed = device.driveUntil > 0 && device.driveUntil <= Date.now();
  const renewal = lapsed ? `; for drive, run "compa devices renew ${device.id}"` : "";
  const origin = device.successorOf && `; paired by ${device.successorOf}`;
  const limits = device.workspaces.length > 0 ? `, only in ${device.workspaces.map(oneLine).join(", ")}` : "";
  const terminal = device.terminal ? ", with the terminal" : "";
  return `${device.id}  ${scopeName(device).padEnd(6)}  ${oneLine(device.name)} (${seen}${origin}${renewal})${limits}${terminal}`;
}

export async function listDevices(context: Context): Promise<void> {
  const { devices } = await (await reachBridge(context)).devices.listDevices({});
  if (context.json) printJson(devices.map(asJson));
  else console.log(devices.map(asLine).join("\n") || 'No device is paired. Pair one with "compa pair".');
}

export async function revokeDevice(
  context: Context,
  id: string,
  { keepSuccessors }: { keepSuccessors?: boolean },
): Promise<void> {
  const { revoked, keptSuccessors } = await (await reachBridge(context)).devices.revokeDevice({ id, keepSuccessors });
  const successor = (device: Device): string => `${device.id} (${oneLine(device.name)}), a successor of ${id}`;
  for (const device of revoked) console.log(`Revoked ${device.id === id ? id : successor(device)}.`);
  for (const device of keptSuccessors) console.log(`Kept ${successor(device)}.`);
}

export async function allowMove(context: Context, id: string): Promise<void> {
  await (await reachBridge(context)).devices.allowMove({ id });
  console.log(`${id} may move once in the next 10 minutes. Try again on the device.`);
}

export async function grantTerminal(context: Context, id: string, state: string): Promise<void> {
  if (state !== "on" && state !== "off") throw new Error('Say "on" or "off", as in "compa devices terminal ID on".');
  await (await reachBridge(context)).devices.grantTerminal({ id, granted: state === "on" });
  console.log(
    state === "on"
      ? `${id} may open terminals. They run as you, with no rules, cards or undo.`
      : `${id} may not open terminals. Any that it had are closed.`,
  );
}

export async function renewDevice(context: Context, id: string): Promise<void> {
  await (await reachBridge(context)).devices.renewDevice({ id });
  console.log(`Renewed ${id}.`);
}
