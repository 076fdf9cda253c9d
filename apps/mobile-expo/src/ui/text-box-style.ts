import { useTheme } from "@tamagui/core";
import { bodyText, tokens } from "../../tamagui.config.ts";

type Measure =
  | "fontSize"
  | "lineHeight"
  | "minHeight"
  | "maxHeight"
  | "borderWidth"
  | "borderRadius"
  | "paddingVertical"
  | "paddingHorizontal";
type Paint = "color" | "backgroundColor" | "borderColor";

/** The tokens of a text box as plain values, for each platform's own input. */
export function useTextBoxStyle(): Record<Measure, number> & Record<Paint, string> {
  const theme = useTheme();
  return {
    ...bodyText,
    minHeight: tokens.size.touch.val,
    maxHeight: tokens.size.draft.val,
    borderWidth: tokens.size.line.val,
    borderRadius: tokens.radius.lg.val,
    paddingVertical: (tokens.size.touch.val - bodyText.lineHeight) / 2 - tokens.size.line.val,
    paddingHorizontal: tokens.space.md.val,
    color: theme.color.val,
    backgroundColor: theme.surface.val,
    borderColor: theme.controlActive.val,
  };
}
