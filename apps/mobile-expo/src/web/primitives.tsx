import { useTheme, View } from "@tamagui/core";
import { type ReactNode, useEffect, useLayoutEffect, useRef, useSyncExternalStore } from "react";
import type { DrawingProps, Scheme, SpanProps, TextBoxProps } from "../host.ts";
import { STROKE } from "../ui/icon.tsx";
import { useTextBoxStyle } from "../ui/text-box-style.ts";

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

export function TextBox({ label, placeholder, value, onChange, verbatim, autoFocus }: TextBoxProps): ReactNode {
  const { lineHeight, paddingVertical, paddingHorizontal, ...style } = useTextBoxStyle();
  const box = useRef<HTMLTextAreaElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the box grows with its value.
  useLayoutEffect(() => {
    if (!box.current) return;
    box.current.style.height = "0";
    box.current.style.height = `${box.current.scrollHeight + 2 * style.borderWidth}px`;
  }, [value]);
  return (
    <textarea
      ref={box}
      rows={1}
      // biome-ignore lint/a11y/noAutofocus: only where the person has just asked to type.
      autoFocus={autoFocus}
      aria-label={label}
      placeholder={placeholder}
      value={value}
      onChange={(event) => onChange(event.target.value)}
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
