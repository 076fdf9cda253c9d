import { styled, View } from "@tamagui/core";

export const Row = styled(View, { flexDirection: "row", alignItems: "center", gap: "$sm" });

/** Takes the room that is left, and lets a list inside it scroll. */
export const Fill = styled(View, { flex: 1, flexBasis: 0, minHeight: "$none", minWidth: "$none" });

/** A centred column that stays readable on a wide screen. */
export const Page = styled(View, {
  width: "100%",
  maxWidth: "$page",
  alignSelf: "center",
  paddingHorizontal: "$lg",
  $wide: { paddingHorizontal: "$xl" },
});

export const Panel = styled(View, {
  backgroundColor: "$surface",
  borderColor: "$border",
  borderWidth: "$line",
  borderRadius: "$xl",
  padding: "$lg",
  gap: "$md",
});

export const Rule = styled(View, { height: "$line", backgroundColor: "$border" });
