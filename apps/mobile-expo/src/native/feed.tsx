import { View } from "@tamagui/core";
import { type ReactNode, useMemo } from "react";
import { FlatList } from "react-native";
import type { FeedProps } from "../host.ts";

const AT_END_POINTS = 24;
const NEAR_SCREENS = 3;

/** An inverted list, so its start is the newest item. */
export function Feed<Item>({ label, items, keyOf, draw, live, onReading, onNear }: FeedProps<Item>): ReactNode {
  const newestFirst = useMemo(() => [...items].reverse(), [items]);
  return (
    <FlatList
      inverted
      aria-label={label}
      data={newestFirst}
      keyExtractor={keyOf}
      renderItem={({ item }) => <View>{draw(item)}</View>}
      maintainVisibleContentPosition={{ minIndexForVisible: 0, autoscrollToTopThreshold: live ? AT_END_POINTS : null }}
      onScroll={({ nativeEvent }) => onReading(!live || nativeEvent.contentOffset.y > AT_END_POINTS)}
      onEndReached={() => onNear("earlier")}
      onEndReachedThreshold={NEAR_SCREENS}
      onStartReached={() => onNear("later")}
      onStartReachedThreshold={NEAR_SCREENS}
      contentContainerStyle={{ flexGrow: 1, justifyContent: "flex-end" }}
      keyboardShouldPersistTaps="handled"
    />
  );
}
