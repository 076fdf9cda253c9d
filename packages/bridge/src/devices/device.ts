import { create } from "@bufbuild/protobuf";
import { type Device, DeviceSchema, Scope } from "@compa/proto/device";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Caller, OriginalOf } from "../server/access.ts";

const HOUR_MS = 60 * 60 * 1000;
const PLAIN_HTTP_DRIVE_MS = 12 * HOUR_MS;
const PLAIN_HTTP_UNUSED_MS = 7 * 24 * HOUR_MS;
const UNUSED_MS = 30 * 24 * HOUR_MS;
const MAX_NAME_LENGTH = 60;

/** What the owner gave a device, which its successors get too. */
export interface Grant {
  /** `scopeInForce` may be less. */
  scope: Scope;
  /** The folders that it is limited to. Empty for all. */
  workspaces: string[];
  /** Empty if devices may name themselves. */
  givenName: string;
}

export interface PairedDevice extends Grant {
  /** In hex. */
  publicKey: string;
  id: string;
  name: string;
  pairedAt: number;
  lastSeenAt: number;
  /** When it was paired, or last renewed. */
  renewedAt: number;
  /** Its code came over plain HTTP, where whoever can rewrite traffic could have changed it. */
  plainHttp: boolean;
  /** The one network that it may come from, as `networkOf` names it. Empty for any. */
  onlyFrom: string;
  /** It cannot reach a bridge that listens on loopback alone. */
  needsNetwork: boolean;
  /** The ids of the devices that it succeeds, from the one that the owner paired to the one that made its offer. */
  ancestors: string[];
  /** It may open terminals. No part of `Grant`, since a successor must not get it. */
  terminal: boolean;
}

function driveUntil(device: PairedDevice): number {
  return device.plainHttp && device.scope === Scope.DRIVE ? device.renewedAt + PLAIN_HTTP_DRIVE_MS : 0;
}

export function scopeInForce(device: PairedDevice, now: number): Scope {
  const until = driveUntil(device);
  return until > 0 && now >= until ? Scope.ANSWER : device.scope;
}

export function hasExpired(device: PairedDevice, now: number): boolean {
  return now - device.lastSeenAt >= (device.plainHttp ? PLAIN_HTTP_UNUSED_MS : UNUSED_MS);
}

/** Why a device may never have the terminal, if it may not. */
export function terminalBar(device: Pick<PairedDevice, "scope" | "workspaces" | "plainHttp">): string | undefined {
  if (device.scope !== Scope.DRIVE)
    return 'The terminal needs the scope drive. Pair the device again with "compa pair".';
  if (device.workspaces.length > 0) {
    return "This device is limited to some workspaces, and a shell cannot be kept inside them. Ask the computer's owner to run the command.";
  }
  if (!device.plainHttp) return undefined;
  return 'This device was paired over plain HTTP, where anyone who can rewrite traffic could take the shell. Pair the native app, or set up HTTPS with "compa remote" and pair again.';
}

export function callerOf(device: PairedDevice, now: number, originalOf?: OriginalOf): Caller {
  const { id, name, workspaces } = device;
  return { kind: "device", id, name, scope: scopeInForce(device, now), originalOf, workspaces };
}

export function describeDevice(device: PairedDevice, connected: boolean, now: number): Device {
  return create(DeviceSchema, {
    id: device.id,
    name: device.name,
    scope: scopeInForce(device, now),
    pairedAt: device.pairedAt,
    lastSeenAt: device.lastSeenAt,
    connected,
    plainHttp: device.plainHttp,
    driveUntil: driveUntil(device),
    workspaces: device.workspaces,
    successorOf: device.ancestors.at(-1),
    terminal: device.terminal,
  });
}

/** A device chooses its own name, which then appears in terminals, logs and other people's cards. */
export function cleanName(name: string): string {
  const plain = name.replace(/[\s\p{Cc}]+/gu, " ").replace(/[\p{Cf}\p{Cs}\p{Default_Ignorable_Code_Point}]/gu, "");
  return [...plain.trim()].slice(0, MAX_NAME_LENGTH).join("").trim() || "Unnamed device";
}

export function noSuchDevice(): ConnectError {
  return new ConnectError('No device has that id. "compa devices" lists them.', Code.NotFound);
}
