import { realpathSync } from "node:fs";
import { isAbsolute, relative, sep } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { followInbox } from "@compa/cli/feed";
import { emptyInbox, emptySessions, reduceSessions } from "@compa/client";
import type { OwnerClient } from "@compa/client/node";
import type { Device } from "@compa/proto/device";
import type { Request } from "@compa/proto/request";
import type { Session } from "@compa/proto/session";
import * as vscode from "vscode";

const RETRY_MS = 500;
/** Devices have no feed. */
const DEVICES_MS = 3000;
/** Longer than a double click, and than it takes to hold back a click. */
const SETTLE_MS = 600;

function spellings(folder: string): string[] {
  try {
    return [folder, realpathSync.native(folder)];
  } catch {
    return [folder];
  }
}

export function windowFolders(): string[] {
  return vscode.workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [];
}

/** Those in this window's folders. A window with no folder has them all. */
function here<Item extends { workspace: string }>(items: Item[]): Item[] {
  const folders = windowFolders().flatMap(spellings);
  const isOutside = (path: string): boolean => isAbsolute(path) || path.split(sep)[0] === "..";
  return items.filter(
    ({ workspace }) => !folders.length || folders.some((folder) => !isOutside(relative(folder, workspace))),
  );
}

/** What the bridge says, cut down to this window. */
export class WindowState {
  readonly #changed = new vscode.EventEmitter<void>();
  readonly onChange = this.#changed.event;
  inbox = emptyInbox;
  linked = false;
  pending: Request[] = [];
  sessions: Session[] = [];
  devices: Device[] = [];
  #sessions = emptySessions;
  #shiftedAt = Number.NEGATIVE_INFINITY;

  /** When a request comes or goes, rows move and tabs close, which can put another's Allow under the pointer. */
  get justShifted(): boolean {
    return performance.now() - this.#shiftedAt < SETTLE_MS;
  }

  noteShift(): void {
    this.#shiftedAt = performance.now();
  }

  follow(client: OwnerClient, signal: AbortSignal): void {
    void followInbox(client, signal, (view, linked) => {
      if (!linked && !this.linked) return;
      this.inbox = view;
      this.linked = linked;
      this.refresh();
    });
    const repeat = async (pause: number, work: () => Promise<void>): Promise<void> => {
      // The inbox's feed is the one that reports a lost link.
      for (; !signal.aborted; await sleep(this.linked ? pause : RETRY_MS)) await work().catch(() => {});
    };
    void repeat(RETRY_MS, async () => {
      let view = emptySessions;
      for await (const message of client.sessions.watchSessions({}, { signal })) {
        view = reduceSessions(view, message);
        this.#sessions = view;
        this.refresh();
      }
    });
    void repeat(DEVICES_MS, async () => {
      const { devices } = await client.devices.listDevices({}, { signal });
      const summary = (list: Device[]): string => list.map(({ name, connected }) => `${name} ${connected}`).join();
      if (summary(devices) === summary(this.devices)) return;
      this.devices = devices;
      this.refresh();
    });
  }

  refresh(): void {
    const order = (): string => this.pending.map(({ id }) => id).join();
    const before = order();
    this.pending = here(this.inbox.pending);
    if (order() !== before) this.noteShift();
    this.sessions = this.linked ? here(this.#sessions.list) : [];
    this.#changed.fire();
  }
}
