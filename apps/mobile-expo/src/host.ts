import type { Runtime } from "@compa/client";
import type { ComponentType, ReactNode } from "react";
import type { FontFamilies } from "../tamagui.config.ts";
import type { EmulatorProps } from "./terminal/messages.ts";

export type Scheme = "light" | "dark";

export type StorageKey =
  | "compa.computers"
  | `compa.pairing.${string}`
  /** The one pairing of release 0.1.0. */
  | "compa.pairing"
  | "compa.preferences"
  | "compa.outbox"
  | "compa.comments"
  | "compa.review-range"
  | "compa.task"
  | "compa.task-photos"
  | "compa.dictation"
  | "compa.push-declined"
  | "compa.lock";

export interface ListProps<Item> {
  label: string;
  items: readonly Item[];
  keyOf(item: Item, index: number): string;
  draw(item: Item): ReactNode;
  /** Starts at the bottom and grows upwards. */
  inverted?: boolean;
  /** Each new object brings that item into view. `draw` must then give one element for each item. */
  reveal?: { index: number; centred?: boolean };
  /** About how high an item is, for the room of those that have not been drawn. */
  itemHeight?: number;
  onScroll?(offset: number): void;
  /** Makes it one stop for a keyboard, whose keys move among the items. `onKey` returns whether it took the key. */
  keyboard?: { role: "tree" | "listbox"; activeId?: string; onKey(key: string): boolean };
}

export interface FeedProps<Item> {
  label: string;
  /** Oldest first. */
  items: readonly Item[];
  keyOf(item: Item): string;
  draw(item: Item): ReactNode;
  /** The last item is the newest that there is. */
  live: boolean;
  /** The key of the item to open at, which is the last one at first. */
  startAt?: string;
  /** The reader has left the newest item, or is back at it. */
  onReading(reading: boolean): void;
  onNear(end: "earlier" | "later"): void;
}

/** Resolves to a small JPEG in base64, with none of the original's metadata. */
export type PickedPhoto = () => Promise<string>;

export interface TextBoxProps {
  label: string;
  placeholder: string;
  value: string;
  onChange(value: string): void;
  /** For text that must not be corrected or capitalised. */
  verbatim?: boolean;
  /** Each new object takes the focus, with the caret there. */
  caret?: { at: number };
  /** A list of completions that is open, and its option that the keys are at. */
  options?: { listId: string; activeId: string };
  /** In a browser. Returns whether it took the key. An IME's keys never come here. */
  onKey?(key: string, withCommand: boolean): boolean;
  onPastePhotos?(photos: PickedPhoto[]): void;
  autoFocus?: boolean;
}

export interface PictureProps {
  bytes: Uint8Array;
  mediaType: string;
  label: string;
}

export interface DrawingProps {
  /** Stroked on a grid of 24 by 24. */
  path: string;
  size: number;
  colour: string;
}

export interface SpanProps {
  colour?: string;
  /** The colour behind marked text. */
  mark?: string;
  children: ReactNode;
}

export interface ScannerProps {
  onScan(text: string): void;
}

/** The phone's own check of its owner. */
export interface Biometrics {
  /** Never rejects. `unavailable`: the phone has no biometrics and no passcode. */
  check(reason: string): Promise<"passed" | "failed" | "unavailable">;
  /** False in the background, in the app switcher and under a system prompt. */
  isInFront(): boolean;
}

/** Everything that differs between the browser and the native app. */
export interface Host {
  runtime: Runtime;
  deviceName: string;
  fonts: FontFamilies;
  /** The origin of a page that came over plain HTTP, which can reach only the computer that served it. */
  oneComputerAt?: string;
  /** For the app lock. A page has none: its keys are open to whoever holds the browser, so a lock would only hide them. */
  biometrics?: Biometrics;
  /** On an iPhone or iPad: whether this is a browser's tab, or the app on the Home Screen. */
  homeScreen?: "needed" | "installed";
  /** In a browser. */
  page?: {
    origin: string;
    open(url: string): void;
    /** Whether the browser can hold no more links to that address. */
    hasNoRoomAt(url: string): boolean;
    /** Resolves to whether it worked. */
    copy(text: string): Promise<boolean>;
    /** Returns the function that gives the focus back to what has it now. */
    noteFocus(): () => void;
    /** Resolves to nothing if the person says no. */
    paste?(): Promise<string>;
  };
  /** `read` and `write` fail where storage is blocked. */
  storage: {
    read(key: StorageKey): string | null;
    write(key: StorageKey, value: string | null): Promise<void>;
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
  /** In a new tab, or in the phone's browser. */
  openLink(url: string): void;
  /** Call it within a tap. */
  pickPhotos(): Promise<PickedPhoto[]>;
  /** Where the browser can. `heard` gets all the words so far, until a pause. Returns the function that ends it sooner. */
  dictate?(events: { heard(words: string): void; ended(failure?: string): void }): () => void;
  isVisible(): boolean;
  /** Reports a change of visibility, a return of focus or of the network. */
  watchLifecycle(onChange: () => void): () => void;
  /** Text whose characters are drawn in the order in which they are stored, whatever their script. */
  leftToRight(text: string): ReactNode;
  useSystemScheme(): Scheme;
  /** Fills the screen, clear of notches and the keyboard. */
  Frame: ComponentType<{ scheme: Scheme; children: ReactNode }>;
  /** Scrolls once it outgrows its parent, and draws only the items near the viewport. */
  List<Item>(props: ListProps<Item>): ReactNode;
  /** Opens at its end and follows it. Away from the end, what is on screen stays put whatever changes around it. */
  Feed<Item>(props: FeedProps<Item>): ReactNode;
  /** Multi-line, so that Enter never submits. */
  TextBox: ComponentType<TextBoxProps>;
  /** A monospaced text box that fills its parent, with the focus in it and the caret at first at that offset. */
  CodeBox: ComponentType<Pick<TextBoxProps, "label" | "value" | "onChange"> & { caret: number; onSave(): void }>;
  /** Use ui/picture.tsx. */
  Image: ComponentType<PictureProps & { onError(): void }>;
  Drawing: ComponentType<DrawingProps>;
  /** A coloured piece of a text. A screen of code has a thousand, so it is the platform's own element. */
  Span: ComponentType<SpanProps>;
  /** xterm.js, in the page or in a WebView. It fills its parent. */
  loadEmulator(): Promise<ComponentType<EmulatorProps>>;
  Scanner?: ComponentType<ScannerProps>;
}
