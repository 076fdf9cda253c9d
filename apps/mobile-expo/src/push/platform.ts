import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Channel, SubscribeRequestSchema, Subscription } from "@compa/proto/push";
import type { Navigation, Route } from "../navigation.ts";
import type { App } from "../state/app.ts";

export type ChannelInit = MessageInitShape<typeof SubscribeRequestSchema>["channel"];

/** Why a channel cannot work here, and the screen that helps, if one does. */
export interface Hindrance {
  text: string;
  help?: { label: string; route: Route };
}

/** The channel that needs no other app: Web Push in a browser, and Expo on native. */
export interface OwnChannel {
  channel: Channel;
  label: string;
  description: string;
  hindrance(): Hindrance | undefined;
  /** Asks for leave to notify, so it must be called within a press. */
  subscribe(app: App): Promise<ChannelInit>;
  /** Brings this device in line with what the computer has, and returns a new address if the old one is out of date. */
  reconcile(app: App, subscription: Subscription | undefined): Promise<ChannelInit>;
  /** Takes down the notifications that are settled. */
  clearSettled(app: App): Promise<void>;
}

/** What differs, for push, between the browser and the native app. */
export interface PushPlatform {
  /** Where a tap on an ntfy push leads. */
  appUrl: string;
  /** The ntfy app takes a link only there. */
  android: boolean;
  /** Whether to offer notifications unasked. */
  offers: boolean;
  own: OwnChannel;
  navigation: Navigation;
  route(): Route;
  openLink(url: string): void;
}
