import { View } from "@tamagui/core";
import type { ReactNode } from "react";
import { Control, type ControlProps } from "../ui/button.tsx";
import { Icon, type IconName } from "../ui/icon.tsx";
import { Body } from "../ui/text.tsx";

/** The workbench's controls are denser than a phone's, but not under a finger. */
const dense = { minHeight: "$row", borderRadius: "$sm", $touch: { minHeight: "$step" } } as const;

type RowProps = ControlProps & { icon: IconName; current?: boolean };

/** A tab says that it is selected instead. */
function look(current: boolean | undefined, role: ControlProps["role"]) {
  return { tone: current ? "neutral" : "quiet", [role === "tab" ? "aria-selected" : "aria-current"]: current } as const;
}

export function Count({ count }: { count: number }): ReactNode {
  return count > 0 ? (
    <View paddingHorizontal="$xs" minWidth="$icon" alignItems="center" borderRadius="$round" backgroundColor="$accent">
      <Body kind="caption" strong color="$onAccent">
        {count}
      </Body>
    </View>
  ) : null;
}

export function PlaceRow({
  icon,
  current,
  text,
  accent,
  children,
  ...props
}: RowProps & { text?: string; accent?: boolean }): ReactNode {
  return (
    <Control {...dense} {...look(current, props.role)} paddingHorizontal="$sm" {...props}>
      <Icon name={icon} size="iconSmall" colour={accent ? "accentText" : current ? "color" : "muted"} />
      <Body kind="small" fontWeight="$medium" flexGrow={1} numberOfLines={1} userSelect="none">
        {/* The space keeps words apart for tools that match a name against the text on screen. */}
        {`${text ?? props.label} `}
      </Body>
      {children}
    </Control>
  );
}

export function SmallButton({ icon, current, children, ...props }: RowProps): ReactNode {
  const hint = { title: props.label };
  return (
    <Control {...dense} {...look(current, props.role)} {...hint} minWidth="$tile" justifyContent="center" {...props}>
      <Icon name={icon} size="iconSmall" colour={current ? "color" : "muted"} />
      {children}
    </Control>
  );
}
