import type { GetProps } from "@tamagui/core";
import type { ReactNode } from "react";
import type { Navigation, Route } from "../navigation.ts";
import { Control } from "../ui/button.tsx";
import { Icon, type IconName } from "../ui/icon.tsx";
import { Row } from "../ui/layout.tsx";
import { Body } from "../ui/text.tsx";

interface ToolsProps extends GetProps<typeof Row> {
  computer: string;
  workspace: string;
  /** Without one, the tools are those of the workspace. */
  session?: string;
  navigation: Navigation;
}

/** One line of ways into a workspace. */
export function Tools({ computer, workspace, session, navigation, ...row }: ToolsProps): ReactNode {
  const tool = (label: string, text: string, icon: IconName, route: Route): ReactNode => (
    <Control
      label={label}
      tone="quiet"
      minHeight="$step"
      flexGrow={1}
      justifyContent="center"
      gap="$xs"
      borderRadius="$md"
      {...(session && { $wide: { flexGrow: 0, paddingHorizontal: "$md" } })}
      onPress={() => navigation.open({ ...route, computer })}
    >
      <Icon name={icon} size="iconSmall" />
      <Body kind="small" fontWeight="$medium" muted userSelect="none">
        {text}
      </Body>
    </Control>
  );
  return (
    <Row role="group" aria-label="Workspace tools" gap="$none" {...row}>
      {tool(
        "Review changes",
        "Changes",
        "changes",
        session ? { name: "review", id: session } : { name: "review", workspace },
      )}
      {tool("Files", "Files", "folder", { name: "files", workspace })}
      {tool("Terminal", "Terminal", "shell", { name: "terminal", workspace })}
      {session
        ? tool("Undo changes", "Undo", "undo", { name: "undo", id: session })
        : tool("Start a task here", "Task", "plus", { name: "start", workspace })}
    </Row>
  );
}
