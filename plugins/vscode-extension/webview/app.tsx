import type { ReactElement } from "react";
import type { Mood } from "../src/buddy/mood.ts";
import type { Remedy, ViewState } from "../src/buddy/view-state.ts";
import { Avatar, type Face } from "./avatar.tsx";
import { SpeechBubble } from "./speech-bubble.tsx";

const MOTIONS: Partial<Record<Mood, string>> = {
  hyped: "motion-safe:animate-happy",
  roasting: "motion-safe:animate-angry",
};

const BUTTONS: Record<Remedy, string> = {
  key: "Set API Key",
  settings: "Open Settings",
  retry: "Try Again",
  trust: "Manage Trust",
};

function faceOf({ isOn, isThinking, notice, speech }: ViewState): Face {
  if (isThinking) return "thinking";
  if (speech && !speech.isOld) return speech.mood;
  return isOn && !notice ? "watching" : "asleep";
}

export function App({ state, onRemedy }: { state: ViewState; onRemedy(remedy: Remedy): void }): ReactElement {
  const { isOn, isThinking, speech, notice, aside, requests, tokens, dailyCap } = state;
  const motion = (speech && !speech.isOld && MOTIONS[speech.mood]) || "";
  const greeting = isOn && !notice ? "go on, type something. i'm watching" : "zzz…";
  return (
    <main className="mx-auto flex max-w-md flex-col gap-3 overflow-x-clip px-3 pt-4 pb-2">
      <div aria-live="polite">
        <div key={speech?.id} data-testid="buddy" className={`flex items-end gap-2.5 ${motion}`}>
          <Avatar face={faceOf(state)} className={isThinking ? "motion-safe:animate-thinking" : ""} />
          <SpeechBubble
            text={isThinking && (!speech || speech.isOld) ? "hol up, reading…" : (speech?.text ?? greeting)}
          />
        </div>
      </div>
      {notice && (
        <div role="alert" className="flex flex-col gap-2">
          <p className="wrap-anywhere">{notice.text}</p>
          <button
            type="button"
            className="cursor-pointer rounded-sm border border-button-edge bg-button px-3 py-1 text-on-button outline-offset-2 outline-focus hover:bg-button-hover focus-visible:outline"
            onClick={() => onRemedy(notice.remedy)}
          >
            {BUTTONS[notice.remedy]}
          </button>
        </div>
      )}
      {isOn && (
        <footer className="flex flex-col gap-1 text-[11px] text-muted">
          <div className="h-0.5 rounded-full bg-edge" aria-hidden="true">
            <div
              className="h-full max-w-full rounded-full bg-focus"
              style={{ width: `${(100 * requests) / (dailyCap || 1)}%` }}
            />
          </div>
          <p className="tabular-nums">
            Today: {requests.toLocaleString()} of {dailyCap.toLocaleString()} requests · {tokens.toLocaleString()}{" "}
            tokens
          </p>
          <p>{aside}</p>
        </footer>
      )}
    </main>
  );
}
