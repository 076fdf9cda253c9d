import type { ReactNode } from "react";
import { TextButton } from "../ui/button.tsx";
import { Row } from "../ui/layout.tsx";
import { Body } from "../ui/text.tsx";
import type { ItemProps } from "./item-props.ts";

/** The button is on the left, since "Go to the newest" may appear over the right edge during a tap. */
export function CutMark({ item, actions }: Pick<ItemProps, "item" | "actions">): ReactNode {
  if (item.fullLength === 0) return null;
  return (
    <Row gap="$xs">
      <TextButton label="Read all" onPress={() => actions.readAll(item)} />
      <Body kind="caption" muted>{`⋯ Cut here · ${item.fullLength.toLocaleString("en")} characters in all`}</Body>
    </Row>
  );
}
