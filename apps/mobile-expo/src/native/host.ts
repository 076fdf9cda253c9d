import { fetch } from "expo/fetch";
import { getRandomValues } from "expo-crypto";
import { deviceName, modelName } from "expo-device";
import { NotificationFeedbackType, notificationAsync } from "expo-haptics";
import { requestPermissionsAsync, setBadgeCountAsync } from "expo-notifications";
import { AccessibilityInfo, AppState, Linking, Platform, useColorScheme } from "react-native";
import type { Host } from "../host.ts";
import { biometrics } from "./biometrics.ts";
import { Feed } from "./feed.tsx";
import { CodeBox, Image } from "./file-boxes.tsx";
import { isOnline, ownAddress, watchNetwork } from "./network.ts";
import { Drawing, Frame, List, Span, TextBox } from "./primitives.tsx";
import { Scanner } from "./scanner.tsx";
import { storage } from "./storage.ts";

let badgePermission: Promise<unknown> | undefined;

async function badge(count: number): Promise<void> {
  // Asked at the first card, when the reason is plain.
  if (count > 0) badgePermission ??= requestPermissionsAsync({ ios: { allowBadge: true } });
  await badgePermission;
  await setBadgeCountAsync(count);
}

/** A phone without a vibrator, or a launcher without badges, still shows the card. */
function ignore(): void {}

export const nativeHost: Host = {
  runtime: { fetch, isOnline, ownAddress, randomBytes: (length) => getRandomValues(new Uint8Array(length)) },
  deviceName: deviceName ?? modelName ?? "A phone",
  fonts: Platform.select({
    ios: { body: "System", mono: "Menlo" },
    default: { body: "sans-serif", mono: "monospace" },
  }),
  storage,
  biometrics,
  alerts: {
    limits: "The phone vibrates for a new request or a finished turn while this app is open.",
    ring: () => void notificationAsync(NotificationFeedbackType.Warning).catch(ignore),
    badge: (count) => void badge(count).catch(ignore),
    announce: (text) => AccessibilityInfo.announceForAccessibility(text),
  },
  openLink: (url) => void Linking.openURL(url).catch(ignore),
  pickPhotos: async () => (await import("./photos.ts")).pickPhotos(),
  isVisible: () => AppState.currentState !== "background",
  watchLifecycle(onChange) {
    const subscription = AppState.addEventListener("change", onChange);
    const stop = watchNetwork(onChange);
    return () => {
      subscription.remove();
      stop();
    };
  },
  // An override ends with its line.
  leftToRight: (text) => text.replaceAll(/[^\n]+/g, "\u202d$&\u202c"),
  useSystemScheme: () => (useColorScheme() === "dark" ? "dark" : "light"),
  loadEmulator: async () => (await import("../terminal/native-emulator.tsx")).NativeEmulator,
  Frame,
  List,
  Feed,
  TextBox,
  CodeBox,
  Image,
  Drawing,
  Span,
  Scanner,
};
