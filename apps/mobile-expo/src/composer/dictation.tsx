import { useEvent, View } from "@tamagui/core";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useHub } from "../state/context.ts";
import { Note } from "../ui/message.tsx";

const KEYBOARD = "To dictate, use the microphone on the keyboard.";
const NOTES = {
  asking:
    "The browser turns speech into text, and may send what you say to its maker. Tap the microphone again to start.",
  listening: "Listening. The browser’s maker may hear this.",
  keyboard: KEYBOARD,
  silent: "Nothing was heard. Tap the microphone, then speak.",
  failed: `The browser could not listen, or may not use the microphone. ${KEYBOARD}`,
};

interface Dictation {
  listening: boolean;
  /** What to say about it, above the text box. */
  note: ReactNode;
  toggle(): void;
  stop(): void;
}

/** Adds what is said to the end of `text`. Nothing is heard before the person has been told who may hear it. */
export function useDictation(text: string, onText: (text: string) => void): Dictation {
  const { host, saved } = useHub();
  const [state, setState] = useState<keyof typeof NOTES>();
  const abort = useRef<() => void>(undefined);
  const stop = useEvent(() => {
    abort.current?.();
    abort.current = undefined;
    setState(undefined);
  });
  useEffect(() => stop, [stop]);
  const listen = (): void => {
    void saved.keep("compa.dictation", { agreed: true });
    setState("listening");
    const before = /\S$/.test(text) ? `${text} ` : text;
    abort.current = host.dictate?.({
      heard: (words) => onText(before + words),
      ended: (failure) => setState(failure === "no-speech" ? "silent" : failure ? "failed" : undefined),
    });
  };
  const toggle = (): void => {
    if (state === "listening" || state === "keyboard") stop();
    else if (!host.dictate) setState("keyboard");
    else if (state === "asking" || "agreed" in saved.kept("compa.dictation")) listen();
    else setState("asking");
  };
  const note = state && (
    <View role="status" aria-label="Dictation">
      <Note icon="microphone" text={NOTES[state]} />
    </View>
  );
  return { listening: state === "listening", note, toggle, stop };
}
