import type { Host } from "../host.ts";

interface Recognition {
  lang: string;
  interimResults: boolean;
  onresult(event: { results: SpeechRecognitionResultList }): void;
  onerror(event: { error: string }): void;
  onend(): void;
  start(): void;
  abort(): void;
}

declare global {
  interface Window {
    SpeechRecognition?: new () => Recognition;
    webkitSpeechRecognition?: new () => Recognition;
  }
}

// Chrome has the class on a plain-HTTP page too, but gives it no microphone there.
const Recogniser = isSecureContext ? (window.SpeechRecognition ?? window.webkitSpeechRecognition) : undefined;

export const dictate: Host["dictate"] =
  Recogniser &&
  (({ heard, ended }) => {
    const recognition = new Recogniser();
    let failure: string | undefined;
    recognition.lang = navigator.language;
    recognition.interimResults = true;
    recognition.onresult = ({ results }) => heard(Array.from(results, (result) => result[0]?.transcript).join(""));
    recognition.onerror = ({ error }) => {
      failure = error;
    };
    recognition.onend = () => ended(failure);
    recognition.start();
    return () => {
      recognition.onresult = recognition.onend = () => {};
      recognition.abort();
    };
  });
