import { useTheme, View } from "@tamagui/core";
import { type ReactNode, useEffect, useLayoutEffect, useRef, useSyncExternalStore } from "react";
import type { DrawingProps, Scheme, SpanProps, TextBoxProps } from "../host.ts";
import { STROKE } from "../ui/icon.tsx";
import { useTextBoxStyle } from "../ui/text-box-style.ts";

import { photosOf } from "./photos.ts";

/** Safari ends a composition before it reports the Enter that did so, which then has only this code. */
const IME_KEY = 229;

function watchViewport(onChange: () => void): () => void {
  visualViewport?.addEventListener("resize", onChange);
  return () => visualViewport?.removeEventListener("resize", onChange);
}

/** The height that a keyboard leaves. Safari lays it over the page instead of resizing the page. */
function heightAboveKeyboard(): number | undefined {
  return visualViewport?.scale === 1 && visualViewport.height < innerHeight - 1 ? visualViewport.height : undefined;
}

export function Frame({ scheme, children }: { scheme: Scheme; children: ReactNode }): ReactNode {
  const height = useSyncExternalStore(watchViewport, heightAboveKeyboard);
  const background = useTheme().background.val;
  useEffect(() => {
    if (height) scrollTo(0, 0);
  }, [height]);
  useEffect(() => {
    document.documentElement.style.colorScheme = scheme;
    document.querySelector('meta[name="theme-color"]')?.setAttribute("content", background);
  }, [scheme, background]);
  return (
    <View height={height ?? "100%"} position="relative" overflow="hidden" backgroundColor="$background">
      {children}
    </View>
  );
}

export function TextBox(props: TextBoxProps): ReactNode {
  const { label, placeholder, value, onChange, verbatim, autoFocus, caret, options, onKey, onPastePhotos } = props;
  const { lineHeight, paddingVertical, paddingHorizontal, ...style } = useTextBoxStyle();
  const box = useRef<HTMLTextAreaElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the box grows with its value.
  useLayoutEffect(() => {
    if (!box.current) return;
    box.current.style.height = "0";
    box.current.style.height = `${box.current.scrollHeight + 2 * style.borderWidth}px`;
  }, [value]);
  useLayoutEffect(() => {
    if (!caret) return;
    box.current?.focus();
    box.current?.setSelectionRange(caret.at, caret.at);
  }, [caret]);
  return (
    <textarea
      ref={box}
      rows={1}
      // biome-ignore lint/a11y/noAutofocus: only where the person has just asked to type.
      autoFocus={autoFocus}
      aria-label={label}
      placeholder={placeholder}
      value={value}
      aria-controls={options?.listId}
      aria-activedescendant={options?.activeId}
      onChange={(event) => onChange(event.target.value)}
      onKeyDown={(event) => {
        if (event.nativeEvent.isComposing || event.keyCode === IME_KEY || event.shiftKey) return;
        if (onKey?.(event.key, event.ctrlKey || event.metaKey)) event.preventDefault();
      }}
      onPaste={({ clipboardData }) => {
        const pictures = [...clipboardData.files].filter(({ type }) => type.startsWith("image/"));
        if (pictures.length > 0) onPastePhotos?.(photosOf(pictures));
      }}
      {...(verbatim && { autoCapitalize: "off", autoCorrect: "off", autoComplete: "off", spellCheck: false })}
      style={{
        ...style,
        lineHeight: `${lineHeight}px`,
        paddingBlock: paddingVertical,
        paddingInline: paddingHorizontal,
      }}
    />
  );
}

export function Drawing({ path, size, colour }: DrawingProps): ReactNode {
  return (
    <svg aria-hidden="true" width={size} height={size} viewBox="0 0 24 24" style={{ flexShrink: 0 }}>
      <path d={path} stroke={colour} {...STROKE} />
    </svg>
  );
}

export function Span({ colour, mark, children }: SpanProps): ReactNode {
  const Tag = mark ? "mark" : "span";
  return <Tag style={{ color: colour ?? "inherit", backgroundColor: mark }}>{children}</Tag>;
}
