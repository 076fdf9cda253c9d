import { base64Encode } from "@bufbuild/protobuf/wire";
import { useTheme } from "@tamagui/core";
import { type ComponentProps, type ReactNode, useEffect, useMemo, useRef } from "react";
import { Image as NativeImage, TextInput } from "react-native";
import { tokens } from "../../tamagui.config.ts";
import type { Host } from "../host.ts";
import { useHost } from "../state/context.ts";

export function CodeBox({ label, value, onChange, caret }: ComponentProps<Host["CodeBox"]>): ReactNode {
  const box = useRef<TextInput>(null);
  useEffect(() => box.current?.setSelection(caret, caret), [caret]);
  return (
    <TextInput
      ref={box}
      multiline
      autoFocus
      aria-label={label}
      value={value}
      onChangeText={onChange}
      autoCapitalize="none"
      autoCorrect={false}
      spellCheck={false}
      textAlignVertical="top"
      style={{ flex: 1, padding: tokens.space.md.val, fontFamily: useHost().fonts.mono, color: useTheme().color.val }}
    />
  );
}

export function Image({ bytes, mediaType, label, onError }: ComponentProps<Host["Image"]>): ReactNode {
  const source = useMemo(() => ({ uri: `data:${mediaType};base64,${base64Encode(bytes)}` }), [bytes, mediaType]);
  return <NativeImage source={source} alt={label} onError={onError} resizeMode="contain" style={{ flex: 1 }} />;
}
