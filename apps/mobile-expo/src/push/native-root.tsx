import { createURL, openURL } from "expo-linking";
import {
  addNotificationResponseReceivedListener,
  clearLastNotificationResponse,
  getLastNotificationResponse,
  type NotificationResponse,
} from "expo-notifications";
import { useGlobalSearchParams, useSegments } from "expo-router";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Platform, View } from "react-native";
import { navigation } from "../native/routed-screen.tsx";
import { type Route, SCREENS } from "../navigation.ts";
import { useHub } from "../state/context.ts";
import { idOf, nativeChannel } from "./native-channel.ts";
import { Push } from "./push.ts";

const FILL = { flex: 1 };

/** Runs push for the native app: it feels the touches on the screens inside it, and follows taps on notifications. */
export function PushRoot({ children }: { children: ReactNode }): ReactNode {
  const hub = useHub();
  const [segment] = useSegments();
  const { computer, id } = useGlobalSearchParams<{ computer?: string; id?: string }>();
  const route = useRef<Route>({ name: "inbox" });
  useEffect(() => {
    route.current = { name: SCREENS.find((name) => name === segment) ?? "inbox", computer, id };
  }, [segment, computer, id]);
  const [push] = useState(
    () =>
      new Push(hub, {
        appUrl: createURL("/"),
        android: Platform.OS === "android",
        offers: true,
        own: nativeChannel,
        navigation,
        route: () => route.current,
        openLink: (url) => void openURL(url).catch(() => hub.notify("No app here opens that. Install ntfy first.")),
      }),
  );
  useEffect(() => push.start(), [push]);
  useEffect(() => {
    const follow = (response: NotificationResponse | null): void => {
      const tap = response && idOf(response.notification);
      if (!tap) return;
      clearLastNotificationResponse();
      void push.openTap(tap);
    };
    follow(getLastNotificationResponse());
    const listening = addNotificationResponseReceivedListener(follow);
    return () => listening.remove();
  }, [push]);
  const touched = (): void => push.touched();
  return (
    <View style={FILL} onTouchStart={touched} onTouchMove={touched}>
      {children}
    </View>
  );
}
