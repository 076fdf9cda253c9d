import type { ITheme } from "@xterm/xterm";
import type { Scheme } from "../host.ts";

/** The sixteen colours that programs name. The emulator adjusts any that would be hard to read on its background. */
export const PALETTES: Record<Scheme, ITheme> = {
  light: {
    selectionBackground: "#4f4bdb40",
    black: "#18181d",
    red: "#b3121f",
    green: "#17663a",
    yellow: "#875a00",
    blue: "#2450c8",
    magenta: "#8b2fb0",
    cyan: "#0b6b78",
    white: "#d4d4dc",
    brightBlack: "#5d5d69",
    brightRed: "#c81e2b",
    brightGreen: "#1c7d47",
    brightYellow: "#996a00",
    brightBlue: "#4743cf",
    brightMagenta: "#a23fc9",
    brightCyan: "#0e7d8c",
    brightWhite: "#ffffff",
  },
  dark: {
    selectionBackground: "#aaa7ff4d",
    black: "#28282f",
    red: "#ff8085",
    green: "#6cc890",
    yellow: "#e5b65c",
    blue: "#84a9ff",
    magenta: "#d199f0",
    cyan: "#62c8d6",
    white: "#d4d4dc",
    brightBlack: "#8a8a96",
    brightRed: "#ff9c9f",
    brightGreen: "#7fd6a0",
    brightYellow: "#f3c56d",
    brightBlue: "#aaa7ff",
    brightMagenta: "#e0b4f7",
    brightCyan: "#8adbe6",
    brightWhite: "#ffffff",
  },
};
