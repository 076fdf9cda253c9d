import { useHub } from "../../state/context.ts";
import type { IconName } from "../../ui/icon.tsx";
import type { Bench } from "../bench.ts";
import { hasTerminal, withTerminal } from "../place.ts";
import { PLACES } from "../places.ts";
import { focusNextPane, focusOn } from "./focus.ts";

/** Commands go to places and arrange panes. None answers, sends, commits or deletes: those take a press on their own button. */
export interface Command {
  label: string;
  icon: IconName;
  /** As tinykeys writes them. */
  keys?: string;
  /** Missing where it cannot be done just now. */
  run?(): void;
  /** Only a key makes sense for it. */
  unlisted?: boolean;
}

export type SheetName = "palette" | "help";

const THEMES = { system: "the system's", light: "the light", dark: "the dark" } as const;

function when(possible: unknown, run: () => void): (() => void) | undefined {
  return possible ? run : undefined;
}

export function useCommands(bench: Bench, show: (sheet: SheetName) => void): Command[] {
  const hub = useHub();
  const { route, navigation, session, workspace, arrange, folded, fold } = bench;
  const tool = (name: string, selector: string): (() => void) | undefined =>
    when(workspace, () => {
      arrange({ ...route, tool: name });
      fold(false);
      focusOn(selector);
    });
  const toTerminal = (): void => {
    const open = !hasTerminal(route);
    arrange(withTerminal(route, open));
    focusOn(open ? "#pane-terminal textarea" : "#pane-centre");
  };
  return [
    { label: "Command palette", icon: "command", keys: "$mod+k", unlisted: true, run: () => show("palette") },
    ...PLACES.map(({ name, label, icon, keys }) => ({ label, icon, keys, run: () => navigation.open({ name }) })),
    {
      label: "Go to the waiting request",
      icon: "inbox",
      keys: "g r",
      run() {
        if (document.querySelector('[role="article"]')) return focusOn('[role="article"]');
        navigation.open({ name: "inbox" });
        focusOn("#pane-centre");
      },
    },
    {
      label: "Write to the agent",
      icon: "send",
      keys: "g a",
      run: when(session, () => focusOn('[aria-label="Message for the agent"]')),
    },
    { label: "Changes", icon: "changes", keys: "g d", run: tool("changes", '#pane-tool[aria-label="Changes"]') },
    { label: "Files", icon: "folder", keys: "g f", run: tool("files", '#pane-tool [role="tree"]') },
    {
      label: "Search in files",
      icon: "search",
      keys: "$mod+Shift+f",
      run: tool("files", '[aria-label="Search in files"]'),
    },
    { label: "Show or hide the terminal", icon: "shell", keys: "Control+Backquote", run: when(workspace, toTerminal) },
    { label: "Show or hide the navigator", icon: "navigator", keys: "$mod+b", run: () => fold(!folded) },
    { label: "Undo changes", icon: "undo", run: when(session, () => navigation.open({ name: "undo", id: session })) },
    { label: "Next pane", icon: "forward", keys: "F6", unlisted: true, run: () => focusNextPane(1) },
    { label: "Previous pane", icon: "back", keys: "Shift+F6", unlisted: true, run: () => focusNextPane(-1) },
    ...(["system", "light", "dark"] as const).map(
      (theme): Command => ({ label: `Use ${THEMES[theme]} theme`, icon: "eye", run: () => hub.prefer({ theme }) }),
    ),
    { label: "Keyboard shortcuts", icon: "question", keys: "?", run: () => show("help") },
  ];
}
