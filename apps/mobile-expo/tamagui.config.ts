import { createFont, createTamagui, createTokens } from "@tamagui/core";

/** Each platform names its own system fonts. */
export interface FontFamilies {
  body: string;
  mono: string;
}

export const tokens = createTokens({
  // Tamagui looks border widths up among the spaces.
  space: {
    "-md": -12,
    "-sm": -8,
    "-xs": -4,
    none: 0,
    line: 1,
    hair: 2,
    xs: 4,
    sm: 8,
    md: 12,
    lg: 16,
    xl: 24,
    thumb: 28,
    xxl: 40,
    header: 100,
    true: 16,
  },
  size: {
    none: 0,
    line: 1,

    dot: 8,
    sign: 16,
    iconSmall: 16,
    icon: 20,
    mark: 22,
    iconLarge: 28,
    gutter: 28,
    row: 32,
    tile: 36,
    step: 40,
    gutterWide: 48,
    switch: 46,
    touch: 48,
    answer: 52,
    rail: 56,
    bar: 60,
    emblem: 64,
    label: 72,
    draft: 132,
    options: 280,
    scanner: 300,
    list: 380,
    message: 420,
    sheet: 520,
    page: 760,
    true: 48,
  },
  radius: { none: 0, sm: 6, md: 10, lg: 14, xl: 20, round: 999, true: 10 },
  zIndex: { veil: 4, drawer: 5, notice: 10, true: 0 },
});

const light = {
  background: "#f4f4f6",
  surface: "#ffffff",
  sunken: "#f4f4f6",
  scrim: "#18181d40",
  control: "#ebebef",
  controlActive: "#dfdfe5",
  border: "#e1e1e7",
  borderStrong: "#85858f",
  color: "#18181d",
  muted: "#5d5d69",
  accent: "#4f4bdb",
  accentActive: "#423ec4",
  accentText: "#4743cf",
  accentSoft: "#ececfd",
  onAccent: "#ffffff",
  added: "#dff5e4",
  removed: "#fde6e5",
  addedWord: "#a9eab9",
  removedWord: "#ffc1c0",
  codeKeyword: "#9a1c5c",
  codeString: "#0a4a73",
  codeConstant: "#0349b4",
  codeFunction: "#622cbc",
  codeType: "#7d3800",
  codeComment: "#51555f",
  warning: "#774a00",
  warningSoft: "#fdf0d3",
  low: "#17663a",
  lowSoft: "#e0f4e7",
  high: "#a3330b",
  highSoft: "#ffe7db",
  critical: "#b3121f",
  criticalSoft: "#fde3e4",
  danger: "#c81e2b",
  dangerActive: "#7d0d16",
};

const dark: typeof light = {
  background: "#0d0d10",
  surface: "#18181d",
  sunken: "#0f0f13",
  scrim: "#00000099",
  control: "#28282f",
  controlActive: "#33333c",
  border: "#2a2a32",
  borderStrong: "#74747f",
  color: "#ededf2",
  muted: "#a0a0ad",
  accent: "#5e5ae8",
  accentActive: "#524ed8",
  accentText: "#aaa7ff",
  accentSoft: "#232246",
  onAccent: "#ffffff",
  added: "#12301e",
  removed: "#3b191b",
  addedWord: "#1a4d2d",
  removedWord: "#6b2328",
  codeKeyword: "#ffa3c2",
  codeString: "#a5e3f0",
  codeConstant: "#91cbff",
  codeFunction: "#dbb7ff",
  codeType: "#ffb757",
  codeComment: "#b2b6c0",
  warning: "#f3c56d",
  warningSoft: "#33270e",
  low: "#7fd6a0",
  lowSoft: "#12301e",
  high: "#ffa578",
  highSoft: "#3d2012",
  critical: "#ff9c9f",
  criticalSoft: "#431619",
  danger: "#cf2733",
  dangerActive: "#7d0d16",
};

export const themes = { light, dark };

// Safari zooms in on a text box whose text is smaller than this.
export const bodyText = { fontSize: 16, lineHeight: 23 };

const weight = { regular: "400", medium: "500", strong: "600", true: "400" } as const;

export function createDesign(families: FontFamilies) {
  return createTamagui({
    tokens,
    themes,
    fonts: {
      body: createFont({
        family: families.body,
        size: {
          caption: 13,
          small: 14,
          body: bodyText.fontSize,
          heading: 18,
          title: 22,
          display: 30,
          true: bodyText.fontSize,
        },
        lineHeight: {
          caption: 18,
          small: 20,
          body: bodyText.lineHeight,
          heading: 24,
          title: 28,
          display: 38,
          true: bodyText.lineHeight,
        },
        letterSpacing: { heading: -0.2, title: -0.4, display: -0.8, true: 0 },
        weight,
      }),
      mono: createFont({
        family: families.mono,
        size: { caption: 12, small: 13, body: 14, true: 13 },
        lineHeight: { caption: 20, small: 20, body: 20, true: 20 },
        weight,
      }),
    },
    media: {
      // A phone on its side is as wide as a tablet. The screen's size tells them apart, and a keyboard does not change it.
      wide: { minWidth: 768, minDeviceWidth: 500, minDeviceHeight: 500 },
      roomy: { minWidth: 1100 },
      touch: { pointer: "coarse" },
    },
    settings: { defaultFont: "body", disableSSR: true, addThemeClassName: "html" },
  });
}

type Design = ReturnType<typeof createDesign>;
export type Colour = keyof typeof light;

declare module "@tamagui/core" {
  interface TamaguiCustomConfig extends Design {}
}
