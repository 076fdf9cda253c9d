import { useTheme } from "@tamagui/core";
import type { ReactNode } from "react";
import { type Colour, tokens } from "../../tamagui.config.ts";
import { useHost } from "../state/context.ts";

const RING = "M12 3a9 9 0 1 0 0 18a9 9 0 0 0 0-18z";
const BELL = "M6 16v-6a6 6 0 0 1 12 0v6l1.5 1.5h-15zM10 20.5h4";

const PATHS = {
  logo: "M3.5 7l5 5l-5 5M11.5 13.5l3.2 3.5l6-10",
  shell: "M5 7l5 5l-5 5M13 17h6",
  edit: "M4 20l1-4.5L16 4.5a2.1 2.1 0 0 1 3 0l.5.5a2.1 2.1 0 0 1 0 3L8.5 19zM14 7l3 3",
  read: "M7 3h7l5 5v11a2 2 0 0 1-2 2H7a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2zM13.5 3.5v5h5M9 13h6M9 17h4",
  fetch: `${RING}M3 12h18M12 3c-5 5-5 13 0 18c5-5 5-13 0-18`,
  tool: "M9 3v5M15 3v5M6 8h12v4a6 6 0 0 1-12 0zM12 18v3",
  question: `${RING}M9.5 9.5a2.5 2.5 0 1 1 3.7 2.2c-.8.4-1.2 1-1.2 1.8M12 16.8v.1`,
  plan: "M10 6h10M10 12h10M10 18h10M4.5 6h1M4.5 12h1M4.5 18h1",
  inbox: "M3 13l3-8h12l3 8v5a1 1 0 0 1-1 1H4a1 1 0 0 1-1-1zM3 13h5l1.5 2.5h5L16 13h5",
  clock: `${RING}M12 7.5V12l3 2`,
  settings: "M4 7h9M19 7h1M4 17h1M11 17h9M16 4a3 3 0 1 0 0 6a3 3 0 0 0 0-6zM8 14a3 3 0 1 0 0 6a3 3 0 0 0 0-6z",
  back: "M15 5l-7 7l7 7",
  forward: "M9 5l7 7l-7 7",
  more: "M5 11.5v1M12 11.5v1M19 11.5v1M4.5 12h1M11.5 12h1M18.5 12h1",
  check: "M5 12.5l4.5 4.5L19 7",
  cross: "M6 6l12 12M18 6L6 18",
  warning: "M12 4l9 16H3zM12 10.5v4M12 17.2v.1",
  computer: "M5 5h14a1 1 0 0 1 1 1v10H4V6a1 1 0 0 1 1-1zM2 19.5h20",
  offline:
    "M3 9a14 14 0 0 1 3-2M11 5.5A14 14 0 0 1 21 9M6.5 13a9 9 0 0 1 3.5-2M9.5 16.5a4 4 0 0 1 5 0M12 20v.1M4 3l16 17",
  scan: "M4 9V5a1 1 0 0 1 1-1h4M15 4h4a1 1 0 0 1 1 1v4M20 15v4a1 1 0 0 1-1 1h-4M9 20H5a1 1 0 0 1-1-1v-4M8 12h8",
  sessions: "M6 4h12a2 2 0 0 1 2 2v9a2 2 0 0 1-2 2h-7l-4.5 3.5V17H6a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2zM8.5 9h7M8.5 12.5h4",
  search: "M11 4a7 7 0 1 0 0 14a7 7 0 0 0 0-14zM16 16l4.5 4.5",
  send: "M12 19V5M6 11l6-6l6 6",
  newest: "M12 5v14M6 13l6 6l6-6",
  unfolded: "M5 9l7 7l7-7",
  stop: "M8 6h8a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H8a2 2 0 0 1-2-2V8a2 2 0 0 1 2-2z",
  working: "M3 12h4l3-7l4 14l3-7h4",
  ring: RING,
  done: `${RING}M8 12.5l2.8 2.7L16 9.5`,
  gone: `${RING}M8 12h8`,
  info: `${RING}M12 11v5.5M12 7.8v.1`,
  subagent: "M6 4v7a4 4 0 0 0 4 4h9M15 11l4 4l-4 4",
  folder: "M3 7a2 2 0 0 1 2-2h4l2 2.5h8a2 2 0 0 1 2 2V17a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z",
  shield: "M12 3l7.5 3v5.5c0 4.5-3 8-7.5 9.5c-4.5-1.5-7.5-5-7.5-9.5V6zM9 12l2.2 2.2L15.2 10",
  alert: `${RING}M12 7.5V13M12 16.2v.1`,
  octagon: "M8.3 3h7.4L21 8.3v7.4L15.7 21H8.3L3 15.7V8.3zM9.2 9.2l5.6 5.6M14.8 9.2l-5.6 5.6",
  undo: "M8.5 4.5L4 9l4.5 4.5M4 9h10.5a5.5 5.5 0 0 1 0 11H10",
  pause: "M8.5 5.5v13M15.5 5.5v13",
  play: "M8 5l11 7l-11 7z",
  plus: "M12 5v14M5 12h14",
  photo:
    "M6 4h12a2 2 0 0 1 2 2v12a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2zM4 16.5l4.5-4.5l8 8M13.5 17l3-3l3.5 3.5M15 8.5v.1",
  microphone: "M12 3a3 3 0 0 0-3 3v5a3 3 0 0 0 6 0V6a3 3 0 0 0-3-3zM5.5 11a6.5 6.5 0 0 0 13 0M12 17.5V21",
  model: "M12 3l2.3 6.7L21 12l-6.7 2.3L12 21l-2.3-6.7L3 12l6.7-2.3z",
  branch:
    "M7 3v13M7 16a2.5 2.5 0 1 0 0 5a2.5 2.5 0 0 0 0-5zM17 4a2.5 2.5 0 1 0 0 5a2.5 2.5 0 0 0 0-5zM17 9c0 5-10 2-10 7",
  changes: "M12 4v10M7 9h10M7 19.5h10",
  navigator: "M5 5h14a2 2 0 0 1 2 2v10a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2zM9.5 5v14",
  command: "M9 9V6.5A2.5 2.5 0 1 0 6.5 9h11A2.5 2.5 0 1 0 15 6.5v11a2.5 2.5 0 1 0 2.5-2.5h-11A2.5 2.5 0 1 0 9 17.5z",
  bell: BELL,
  bellOff: `${BELL}M4 3l16 18`,
  bin: "M4.5 7h15M9.5 7V4.5h5V7M6.5 7l1 13h9l1-13M10.3 11v5M13.7 11v5",
  eye: "M2.5 12c4.5-9 14.5-9 19 0c-4.5 9-14.5 9-19 0zM12 9.5a2.5 2.5 0 1 0 0 5a2.5 2.5 0 0 0 0-5z",
};

export const STROKE = { fill: "none", strokeWidth: 1.8, strokeLinecap: "round", strokeLinejoin: "round" } as const;

export type IconName = keyof typeof PATHS;

interface IconProps {
  name: IconName;
  colour?: Colour;
  size?: "iconSmall" | "icon" | "iconLarge";
}

/** Decoration: whatever it means is also said in words beside it. */
export function Icon({ name, colour = "muted", size = "icon" }: IconProps): ReactNode {
  const { Drawing } = useHost();
  return <Drawing path={PATHS[name]} size={tokens.size[size].val} colour={useTheme()[colour].val} />;
}
