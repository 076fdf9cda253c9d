import type { ReactNode } from "react";
import { TextButton } from "../ui/button.tsx";
import { Row } from "../ui/layout.tsx";
import { Body } from "../ui/text.tsx";
import type { ItemProps } from "./item-props.ts";

export function CutMark({ item, actions }: Pick<ItemProps, "item" | "actions">): ReactNode {
  if (item.fullLength === 0) return null;
  return (
    <Row justifyContent="space-between">
      <Body kind="caption" muted>{`⋯ Cut here · ${item.fullLength.toLocaleString("en")} characters in all`}</Body>
      <TextButton label="Read all" onPress={() => actions.readAll(item)} />
    </Row>
  );
}
