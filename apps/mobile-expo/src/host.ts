import type { Runtime } from "@compa/client";
import type { ComponentType, ReactNode } from "react";
import type { FontFamilies } from "../tamagui.config.ts";

export type Scheme = "light" | "dark";

export interface ListProps<Item> {
  label: string;
  items: readonly Item[];
  keyOf(item: Item, index: number): string;
  draw(item: Item): ReactNode;
  /** Starts at the bottom and grows upwards. */
  inverted?: boolean;
}

export interface TextBoxProps {
  label: string;
  placeholder: string;
  value: string;
  onChange(value: string): void;
  /** For text that must not be corrected or capitalised. */
  verbatim?: boolean;
}

export interface DrawingProps {
  /** Stroked on a grid of 24 by 24. */
  path: string;
  size: number;
  colour: string;
}

export interface ScannerProps {
  onScan(text: string): void;
}

/** Everything that differs between the browser and the native app. */
export interface Host {
  runtime: Runtime;
  deviceName: string;
  fonts: FontFamilies;
  /** `read` and `write` fail where storage is blocked. */
  storage: {
    read(key: string): string | null;
    write(key: string, value: string | null): Promise<void>;
    /** Reports writes by other tabs. */
    watch?(onChange: () => void): () => void;
  };
  alerts: {
    ring(): void;
    badge(count: number): void;
    /** Speaks through the screen reader, if one is on. */
    announce(text: string): void;
    /** What alerts cannot do here, for the settings screen. */
    limits: string;
  };
  isVisible(): boolean;
  /** Reports a change of visibility, a return of focus or of the network. */
  watchLifecycle(onChange: () => void): () => void;
  useSystemScheme(): Scheme;
  /** Fills the screen, clear of notches and the keyboard. */
  Frame: ComponentType<{ scheme: Scheme; children: ReactNode }>;
  /** Scrolls once it outgrows its parent, and draws only the items near the viewport. */
  List<Item>(props: ListProps<Item>): ReactNode;
  /** Multi-line, so that Enter never submits. */
  TextBox: ComponentType<TextBoxProps>;
  Drawing: ComponentType<DrawingProps>;
  Scanner?: ComponentType<ScannerProps>;
}
