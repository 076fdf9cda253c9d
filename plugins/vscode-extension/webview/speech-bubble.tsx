import type { ReactElement } from "react";

export function SpeechBubble({ text }: { text: string }): ReactElement {
  return (
    <div className="relative mb-4 min-w-0 rounded-xl border border-edge bg-bubble px-3 py-2 text-on-bubble">
      <span className="absolute bottom-3 -left-[5.5px] size-2.5 rotate-45 border-edge border-b border-l bg-bubble" />
      <p data-testid="speech" className="wrap-anywhere leading-snug">
        {text}
      </p>
    </div>
  );
}
