import "./desk.css";
import { type ReactNode, useState } from "react";
import type { WorkbenchProps } from "../../navigation.ts";
import { useBench } from "../bench.ts";
import { SmallButton } from "../rows.tsx";
import { Panes } from "../workbench.tsx";
import { type Command, type SheetName, useCommands } from "./commands.ts";
import { Divider } from "./divider.tsx";
import { Help } from "./help.tsx";
import { useShortcuts } from "./keys.tsx";
import { useDesktopNotifications } from "./notifications.ts";
import { Palette } from "./palette.tsx";

/** The workbench in a browser: the panes, with dividers, the palette, shortcuts and desktop notifications. */
export function Desk({ route, navigation, ...page }: WorkbenchProps): ReactNode {
  const bench = { ...useBench({ route, navigation }), Divider };
  const [sheet, show] = useState<SheetName>();
  const { on, turn } = useDesktopNotifications(bench.navigation);
  const notify = { label: `Turn ${on ? "off" : "on"} desktop notifications`, icon: on ? "bell" : "bellOff" } as const;
  const commands: Command[] = [...useCommands(bench, show), { ...notify, run: () => void turn() }];
  useShortcuts(commands);
  const onClose = (): void => show(undefined);
  return (
    <>
      <Panes
        bench={bench}
        head={<SmallButton label="Command palette" icon="command" onPress={() => show("palette")} />}
        foot={
          <>
            <SmallButton {...notify} onPress={() => void turn()} />
            <SmallButton label="Keyboard shortcuts" icon="question" onPress={() => show("help")} />
          </>
        }
        {...page}
      />
      {sheet === "palette" && <Palette {...{ bench, commands, onClose }} />}
      {sheet === "help" && <Help {...{ commands, onClose }} />}
    </>
  );
}
