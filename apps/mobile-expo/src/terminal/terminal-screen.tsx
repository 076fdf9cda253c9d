import { useMedia } from "@tamagui/core";
import type { ReactNode } from "react";
import { projectName } from "../card/summary.ts";
import type { ScreenProps } from "../navigation.ts";
import { TopBar, Troubles } from "../screens/chrome.tsx";
import { TextButton } from "../ui/button.tsx";
import { Fill } from "../ui/layout.tsx";
import { TerminalView } from "./terminal-view.tsx";

export function TerminalScreen({ route: { workspace = "" }, navigation }: ScreenProps): ReactNode {
  const { wide } = useMedia();
  return (
    <Fill backgroundColor="$surface">
      <TopBar title={`Terminal in ${projectName({ workspace })}`} navigation={navigation}>
        {wide && <TextButton label="Back" icon="back" onPress={navigation.back} />}
      </TopBar>
      <Troubles />
      <TerminalView workspace={workspace} />
    </Fill>
  );
}
