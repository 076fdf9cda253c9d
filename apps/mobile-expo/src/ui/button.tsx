import { type GetProps, styled, type TamaguiElement, View } from "@tamagui/core";
import type { ReactNode, Ref } from "react";
import { Icon, type IconName } from "./icon.tsx";
import { Body } from "./text.tsx";

const Frame = styled(View, {
  render: "button",
  role: "button",
  tabIndex: 0,
  flexDirection: "row",
  alignItems: "center",
  gap: "$sm",
  minHeight: "$touch",
  borderRadius: "$lg",
  cursor: "pointer",
  variants: {
    tone: {
      primary: {
        backgroundColor: "$accent",
        hoverStyle: { backgroundColor: "$accentActive" },
        pressStyle: { backgroundColor: "$accentActive" },
      },
      danger: { backgroundColor: "$danger" },
      neutral: {
        backgroundColor: "$control",
        hoverStyle: { backgroundColor: "$controlActive" },
        pressStyle: { backgroundColor: "$controlActive" },
      },
      quiet: { hoverStyle: { backgroundColor: "$control" }, pressStyle: { backgroundColor: "$control" } },
    },
  } as const,
});

export type ControlProps = { label: string; onPress(): void; ref?: Ref<TamaguiElement> } & Omit<
  GetProps<typeof Frame>,
  "onPress"
>;

/** Anything that can be pressed. `label` is its accessible name. */
export function Control({ label, disabled, ...props }: ControlProps): ReactNode {
  const look = disabled ? ({ opacity: 0.5, cursor: "default" } as const) : undefined;
  return <Frame aria-label={label} aria-disabled={disabled} disabled={disabled} {...look} {...props} />;
}

export function Button({ icon, tone = "neutral", ...props }: ControlProps & { icon?: IconName }): ReactNode {
  const colour = tone === "primary" || tone === "danger" ? "onAccent" : "color";
  return (
    <Control tone={tone} justifyContent="center" paddingHorizontal="$lg" {...props}>
      {icon && <Icon name={icon} colour={colour} />}
      <Body strong color={`$${colour}`} textAlign="center" userSelect="none">
        {props.label}
      </Body>
    </Control>
  );
}

/** A lesser action, drawn as text. */
export function TextButton({ icon, text, ...props }: ControlProps & { icon?: IconName; text?: string }): ReactNode {
  return (
    <Control tone="quiet" minHeight="$tile" paddingHorizontal="$md" gap="$xs" borderRadius="$md" {...props}>
      {icon && <Icon name={icon} size="iconSmall" colour="accentText" />}
      <Body kind="small" strong color="$accentText" userSelect="none">
        {text ?? props.label}
      </Body>
    </Control>
  );
}

export function IconButton({ icon, ...props }: ControlProps & { icon: IconName }): ReactNode {
  return (
    <Control tone="quiet" width="$touch" justifyContent="center" {...props}>
      <Icon name={icon} colour={props.tone === "primary" ? "onAccent" : "color"} />
    </Control>
  );
}
