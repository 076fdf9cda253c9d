import { emptyInbox } from "@compa/client";
import type { OwnerClient } from "@compa/client/node";
import type { Device } from "@compa/proto/device";
import { followInbox } from "../feed.ts";
import { keepOffering, type OfferRequest } from "../offers.ts";
import { missingPush } from "../push-offer.ts";
import { type Dashboard, renderDashboard } from "./dashboard.ts";
import { openScreen, type Screen } from "./screen.ts";
import { oneLine } from "./text.ts";

export interface LiveOptions {
  offer: OfferRequest;
  /** Shows the inbox too, and stays after a pairing. */
  withInbox: boolean;
  notes: string[];
  leave: string;
  /** Sets ntfy up, on the ordinary screen, and returns what to say of it. With this, a first pairing offers that. */
  setUpPush?(device: Device): Promise<string>;
}

export function pairedText({ name }: Device): string {
  return `Paired with ${oneLine(name)}.`;
}

/** The QR code, kept fresh, until a device pairs or the person leaves. Resolves with the device, if there is one. */
export function showLive(
  client: OwnerClient,
  { offer, withInbox, notes, leave, setUpPush }: LiveOptions,
): Promise<Device | undefined> {
  const inbox = withInbox ? { view: emptyInbox, linked: true } : undefined;
  const dashboard: Dashboard = { showLink: false, inbox, notes, leave };
  const open = new AbortController();
  let offering = new AbortController();
  /** The device for which ntfy is on offer. */
  let unbuzzed: Device | undefined;
  let steppedAside = false;

  return new Promise((resolve) => {
    const update = (change: Partial<Dashboard>): void => {
      if (open.signal.aborted) return;
      Object.assign(dashboard, change);
      if (!steppedAside) screen.redraw();
    };
    const finish = (device?: Device): void => {
      open.abort();
      offering.abort();
      screen.close();
      resolve(device);
    };
    const hideCode = (): void => {
      offering.abort();
      update({ offer: undefined });
    };
    const showCode = (host = offer.host): void => {
      offering.abort();
      offering = new AbortController();
      void keepOffering(client, { ...offer, host }, offering.signal, (view) => {
        if (view.kind === "unavailable") return update({ offer: view });
        if (view.kind === "open") {
          // A host that was named on the command line stays among the choices.
          return update({
            offer: { ...view, hosts: [...new Set([...(offer.host ? [offer.host] : []), ...view.hosts])] },
          });
        }
        if (!withInbox) return finish(view.device);
        hideCode();
        update({ notes: [pairedText(view.device), ...notes] });
        if (setUpPush) void offerPush(view.device);
      });
    };
    const offerPush = async (device: Device): Promise<void> => {
      const missing = await missingPush(client, device).catch(() => undefined);
      unbuzzed = missing ? device : undefined;
      if (missing)
        update({
          notes: [pairedText(device), `${missing} Press n to set it up; pushes then leave your network.`, ...notes],
        });
    };
    const acceptPush = async (device: Device): Promise<void> => {
      unbuzzed = undefined;
      steppedAside = true;
      screen.close();
      const outcome = await setUpPush?.(device);
      screen = takeScreen();
      steppedAside = false;
      update({ notes: outcome ? [outcome, ...notes] : notes });
    };
    const takeScreen = (): Screen =>
      openScreen(
        (size) => renderDashboard(dashboard, size),
        (key) => {
          const shown = dashboard.offer;
          if (key === "q" || key === "ctrl-d") finish();
          else if (key === "n" && unbuzzed) void acceptPush(unbuzzed);
          else if (key === "l") update({ showLink: !dashboard.showLink });
          else if (key === "p" && withInbox) (shown ? hideCode : showCode)();
          else if (key === "a" && shown?.kind === "open") {
            showCode(shown.hosts[(shown.hosts.indexOf(shown.host) + 1) % shown.hosts.length]);
          }
        },
      );
    let screen = takeScreen();
    showCode();
    if (withInbox) void followInbox(client, open.signal, (view, linked) => update({ inbox: { view, linked } }));
  });
}
