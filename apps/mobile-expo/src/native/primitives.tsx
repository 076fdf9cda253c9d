import { useTheme, View } from "@tamagui/core";
import { StatusBar } from "expo-status-bar";
import { type ReactNode, useEffect, useRef } from "react";
import { FlatList, KeyboardAvoidingView, Text, TextInput } from "react-native";
import { SafeAreaView } from "react-native-safe-area-context";
import Svg, { Path } from "react-native-svg";
import type { DrawingProps, ListProps, Scheme, SpanProps, TextBoxProps } from "../host.ts";
import { STROKE } from "../ui/icon.tsx";
import { useTextBoxStyle } from "../ui/text-box-style.ts";

const FILL = { flex: 1 };
const MEASURE_MS = 100;

export function Frame({ scheme, children }: { scheme: Scheme; children: ReactNode }): ReactNode {
  return (
    <View flex={1} backgroundColor="$background">
      <StatusBar style={scheme === "dark" ? "light" : "dark"} />
      <KeyboardAvoidingView behavior="padding" style={FILL}>
        <SafeAreaView style={FILL}>{children}</SafeAreaView>
      </KeyboardAvoidingView>
    </View>
  );
}

export function List<Item>({ label, items, keyOf, draw, inverted, reveal, onScroll }: ListProps<Item>): ReactNode {
  const list = useRef<FlatList<Item>>(null);
  useEffect(() => {
    if (reveal) list.current?.scrollToIndex({ index: reveal.index, viewPosition: reveal.centred ? 0.5 : 0 });
  }, [reveal]);
  return (
    <FlatList
      ref={list}
      // An item is measured only once it has been near, so go towards it and try again.
      onScrollToIndexFailed={({ index, averageItemLength }) => {
        list.current?.scrollToOffset({ offset: index * averageItemLength, animated: false });
        setTimeout(() => list.current?.scrollToIndex({ index }), MEASURE_MS);
      }}
      aria-label={label}
      data={items}
      keyExtractor={keyOf}
      renderItem={({ item }) => <View>{draw(item)}</View>}
      inverted={inverted}
      onScroll={({ nativeEvent }) => onScroll?.(nativeEvent.contentOffset.y)}
      style={{ flexGrow: inverted ? 1 : 0 }}
      keyboardShouldPersistTaps="handled"
    />
  );
}

export function TextBox({ label, placeholder, value, onChange, verbatim, autoFocus, caret }: TextBoxProps): ReactNode {
  const box = useRef<TextInput>(null);
  useEffect(() => {
    if (!caret) return;
    box.current?.focus();
    box.current?.setSelection(caret.at, caret.at);
  }, [caret]);
  return (
    <TextInput
      ref={box}
      multiline
      autoFocus={autoFocus}
      aria-label={label}
      placeholder={placeholder}
      placeholderTextColor={useTheme().muted.val}
      value={value}
      onChangeText={onChange}
      autoCapitalize={verbatim ? "none" : "sentences"}
      autoCorrect={!verbatim}
      style={useTextBoxStyle()}
    />
  );
}

export function Drawing({ path, size, colour }: DrawingProps): ReactNode {
  return (
    <Svg aria-hidden width={size} height={size} viewBox="0 0 24 24">
      <Path d={path} stroke={colour} {...STROKE} />
    </Svg>
  );
}

export function Span({ colour, mark, children }: SpanProps): ReactNode {
  return <Text style={{ color: colour, backgroundColor: mark }}>{children}</Text>;
}
