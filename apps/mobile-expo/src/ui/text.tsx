import { type GetProps, styled, Text } from "@tamagui/core";
import type { ReactNode } from "react";

export const Body = styled(Text, {
  fontFamily: "$body",
  fontSize: "$body",
  lineHeight: "$body",
  color: "$color",
  flexShrink: 1,
  minWidth: "$none",
  variants: {
    kind: {
      caption: { fontSize: "$caption", lineHeight: "$caption" },
      small: { fontSize: "$small", lineHeight: "$small" },
      heading: { fontSize: "$heading", lineHeight: "$heading", letterSpacing: "$heading", fontWeight: "$strong" },
      title: { fontSize: "$title", lineHeight: "$title", letterSpacing: "$title", fontWeight: "$strong" },
      display: { fontSize: "$display", lineHeight: "$display", letterSpacing: "$display", fontWeight: "$strong" },
    },
    muted: { true: { color: "$muted" } },
    strong: { true: { fontWeight: "$strong" } },
  } as const,
});

export const Mono = styled(Text, {
  fontFamily: "$mono",
  fontSize: "$small",
  lineHeight: "$small",
  color: "$color",
  flexShrink: 1,
  minWidth: "$none",
  // Spaces wrap like any other character, so a run of them cannot hang out of sight.
  "$platform-web": { whiteSpace: "break-spaces" },
});

export function Heading({ level, ...props }: { level: number } & GetProps<typeof Body>): ReactNode {
  return <Body role="heading" aria-level={level} kind="heading" {...props} />;
}
