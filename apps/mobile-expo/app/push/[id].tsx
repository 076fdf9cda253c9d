import { useLocalSearchParams } from "expo-router";
import { type ReactNode, useEffect } from "react";
import { useStore } from "zustand";
import { pushStore } from "../../src/push/store.ts";

/** Where a tap on an ntfy push arrives. */
export default function TapRoute(): ReactNode {
  const { id } = useLocalSearchParams<{ id: string }>();
  const push = useStore(pushStore, (state) => state.push);
  useEffect(() => {
    push?.platform.navigation.replace({ name: "inbox" });
    void push?.openTap(id);
  }, [push, id]);
  return null;
}
