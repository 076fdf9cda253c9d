import { useTheme } from "@tamagui/core";
import { type ComponentProps, type ReactNode, useEffect, useRef, useState } from "react";
import { bodyText, tokens } from "../../tamagui.config.ts";
import type { Host } from "../host.ts";
import { useHost } from "../state/context.ts";

export function CodeBox({ label, value, onChange, caret, onSave }: ComponentProps<Host["CodeBox"]>): ReactNode {
  const theme = useTheme();
  const box = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    // In this order, since it is the focus that scrolls to the caret.
    box.current?.setSelectionRange(caret, caret);
    box.current?.focus();
  }, [caret]);
  return (
    <textarea
      ref={box}
      aria-label={label}
      value={value}
      onChange={(event) => onChange(event.target.value)}
      onKeyDown={(event) => {
        if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        onSave();
      }}
      autoCapitalize="off"
      autoCorrect="off"
      autoComplete="off"
      spellCheck={false}
      style={{
        flex: "1 1 0",
        border: 0,
        outlineOffset: -2,
        padding: tokens.space.md.val,
        fontFamily: useHost().fonts.mono,
        // Only under a finger does a smaller one make Safari zoom in.
        fontSize: matchMedia("(pointer: coarse)").matches ? bodyText.fontSize : 13,
        lineHeight: 1.5,
        tabSize: 4,
        color: theme.color.val,
        backgroundColor: theme.surface.val,
      }}
    />
  );
}

export function Image({ bytes, mediaType, label, onError }: ComponentProps<Host["Image"]>): ReactNode {
  const [address, setAddress] = useState<string>();
  useEffect(() => {
    // An SVG's address, opened in a tab of its own, would run as a page of ours.
    const type = /^image\/\w+$/.test(mediaType) ? mediaType : "application/octet-stream";
    const made = URL.createObjectURL(new Blob([bytes.slice()], { type }));
    setAddress(made);
    return () => URL.revokeObjectURL(made);
  }, [bytes, mediaType]);
  const style = { width: "100%", height: "100%", minHeight: 0, objectFit: "scale-down" } as const;
  return address && <img src={address} alt={label} onError={onError} style={style} />;
}
