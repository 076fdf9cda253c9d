import { type GetProps, View } from "@tamagui/core";
import { type ComponentType, type ReactNode, useState } from "react";
import { useHub, useHubState } from "../state/context.ts";

/** `edge` is the side that moves, and `share` the most that it takes of a small window. */
const PANES = {
  navigator: { edge: "right", usual: 304, least: 240, most: 520, share: "30%" },
  agent: { edge: "left", usual: 416, least: 320, most: 900, share: "48%" },
  terminal: { edge: "top", usual: 280, least: 120, most: 900, share: "75%" },
} as const;

type PaneName = keyof typeof PANES;

export interface DividerProps {
  name: PaneName;
  pane: (typeof PANES)[PaneName];
  size: number;
  /** With `settled`, the size is remembered. */
  onResize(size: number, settled: boolean): void;
}

interface SizedPaneProps extends GetProps<typeof View> {
  name: PaneName;
  Divider?: ComponentType<DividerProps>;
  children: ReactNode;
}

/** A pane beside the centre, whose size this device remembers. */
export function SizedPane({ name, Divider, children, ...props }: SizedPaneProps): ReactNode {
  const hub = useHub();
  const pane = PANES[name];
  const sizes = useHubState(({ preferences }) => preferences.paneSizes);
  const [dragged, setDragged] = useState<number>();
  const bounded = (size: number): number => Math.round(Math.min(pane.most, Math.max(pane.least, size)));
  const size = bounded(dragged ?? sizes[name] ?? pane.usual);
  const onResize = (wanted: number, settled: boolean): void => {
    setDragged(settled ? undefined : wanted);
    if (settled) hub.prefer({ paneSizes: { ...sizes, [name]: bounded(wanted) } });
  };
  return (
    <View
      id={`pane-${name}`}
      position="relative"
      flexShrink={0}
      borderColor="$border"
      {...(pane.edge === "top"
        ? { height: size, maxHeight: pane.share, borderTopWidth: "$line" }
        : { width: size, maxWidth: pane.share })}
      {...(pane.edge === "left" && { borderLeftWidth: "$line" })}
      {...(pane.edge === "right" && { borderRightWidth: "$line" })}
      {...props}
    >
      {children}
      {Divider && <Divider {...{ name, pane, size, onResize }} />}
    </View>
  );
}
