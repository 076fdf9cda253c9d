import { createElement, useSyncExternalStore } from "react";
import type { Host, Scheme } from "../host.ts";
import { alerts } from "./alerts.ts";
import { Feed } from "./feed.tsx";
import { CodeBox, Image } from "./file-boxes.tsx";
import { fetchWithinLimit } from "./link-limit.ts";
import { List } from "./list.tsx";
import { homeScreen, page } from "./page.ts";
import { pickPhotos } from "./photos.ts";
import { Drawing, Frame, Span, TextBox } from "./primitives.tsx";
import { dictate } from "./speech.ts";

// The first match wins, since each browser also names those it descends from.
const BROWSERS = { Edge: /Edg/, Firefox: /Firefox|FxiOS/, Chrome: /Chrome|CriOS/, Safari: /Safari/ };
const SYSTEMS = { iPhone: /iPhone/, iPad: /iPad/, Android: /Android/, Mac: /Mac/, Windows: /Windows/, Linux: /Linux/ };

function named(patterns: Record<string, RegExp>): string | undefined {
  return Object.entries(patterns).find(([, pattern]) => pattern.test(navigator.userAgent))?.[0];
}

function listen(target: EventTarget, events: string[], listener: () => void): () => void {
  for (const event of events) target.addEventListener(event, listener);
  return () => {
    for (const event of events) target.removeEventListener(event, listener);
  };
}

const darkQuery = matchMedia("(prefers-color-scheme: dark)");
const watchScheme = (onChange: () => void): (() => void) => listen(darkQuery, ["change"], onChange);

export const webHost: Host = {
  runtime: {
    fetch: fetchWithinLimit,
    // The one part of Web Crypto that a plain-HTTP page has.
    randomBytes: (length) => crypto.getRandomValues(new Uint8Array(length)),
    pageOrigin: location.origin,
    isOnline: () => navigator.onLine,
  },
  deviceName: [named(BROWSERS) ?? "A browser", named(SYSTEMS)].filter(Boolean).join(" on "),
  oneComputerAt: location.protocol === "https:" ? undefined : location.origin,
  homeScreen: homeScreen(),
  page,
  fonts: {
    body: '-apple-system, BlinkMacSystemFont, Inter, "Segoe UI", Roboto, system-ui, sans-serif',
    mono: 'ui-monospace, "SF Mono", Menlo, Consolas, "Noto Sans Mono", monospace',
  },
  storage: {
    read: (key) => localStorage.getItem(key),
    write: async (key, value) => (value === null ? localStorage.removeItem(key) : localStorage.setItem(key, value)),
    watch: (onChange) => listen(window, ["storage"], onChange),
  },
  alerts,
  pickPhotos,
  dictate,
  openLink: (url) => void open(url, "_blank", "noopener,noreferrer"),
  isVisible: () => document.visibilityState === "visible",
  watchLifecycle(onChange) {
    const stops = [
      listen(document, ["visibilitychange", "resume"], onChange),
      listen(window, ["focus", "online", "offline", "pageshow"], onChange),
    ];
    return () => {
      for (const stop of stops) stop();
    };
  },
  leftToRight: (text) => createElement("bdo", { dir: "ltr" }, text),
  useSystemScheme: () => useSyncExternalStore(watchScheme, (): Scheme => (darkQuery.matches ? "dark" : "light")),
  loadEmulator: async () => (await import("../terminal/web-emulator.tsx")).WebEmulator,
  Frame,
  List,
  Feed,
  TextBox,
  CodeBox,
  Image,
  Drawing,
  Span,
};
