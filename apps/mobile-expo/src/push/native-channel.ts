import { Channel, PushService } from "@compa/proto/push";
import Constants from "expo-constants";
import * as Notifications from "expo-notifications";
import { Platform } from "react-native";
import type { OwnChannel } from "./platform.ts";
import { isSettled } from "./settled.ts";

/** The Android channel that the bridge names in each push. */
const CHANNEL = "agents";

function projectId(): string | undefined {
  return Constants.expoConfig?.extra?.eas?.projectId ?? Constants.easConfig?.projectId;
}

async function token(): Promise<string> {
  try {
    return (await Notifications.getExpoPushTokenAsync({ projectId: projectId() })).data;
  } catch (cause) {
    throw new Error("Expo gave no push token. Check the network and this build's push credentials, or use ntfy.", {
      cause,
    });
  }
}

/** The opaque id that a push carries. */
export function idOf({ request }: Notifications.Notification): string | undefined {
  const id = request.content.data?.id;
  return typeof id === "string" ? id : undefined;
}

/** Its notifications have no actions: they say nothing of the request, and would get round the app lock. */
export const nativeChannel: OwnChannel = {
  channel: Channel.EXPO,
  label: "This app",
  description: "Through Expo, and Apple or Google. They get a fixed sentence, never a command.",

  hindrance() {
    if (Platform.OS === "android" && Constants.executionEnvironment === "storeClient") {
      return { text: "Expo Go gets no pushes on Android. Use a development build, or ntfy." };
    }
    return projectId()
      ? undefined
      : { text: "This build has no Expo project. Build it after `eas init`, or use ntfy." };
  },

  async subscribe() {
    // Android asks for leave only once there is a channel.
    await Notifications.setNotificationChannelAsync(CHANNEL, {
      name: "Agents",
      importance: Notifications.AndroidImportance.HIGH,
    });
    const { granted } = await Notifications.requestPermissionsAsync();
    if (!granted) throw new Error("Notifications are blocked for this app. Allow them in the phone's settings.");
    return { case: "expoToken", value: await token() };
  },

  async reconcile(_app, subscription) {
    const value = subscription && (await token());
    return value && value !== subscription.address ? { case: "expoToken", value } : undefined;
  },

  async clearSettled(app) {
    for (const notification of await Notifications.getPresentedNotificationsAsync()) {
      const id = idOf(notification);
      // Another computer's id is not found here.
      const about =
        id && (await app.link.connection.call(PushService.method.resolvePush, { id }).catch(() => undefined));
      if (about && isSettled(app, about.requests, about.session)) {
        await Notifications.dismissNotificationAsync(notification.request.identifier);
      }
    }
  },
};
