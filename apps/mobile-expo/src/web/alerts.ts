import type { Host } from "../host.ts";

const CHIME_HERTZ = [784, 1175];
const NOTE_SECONDS = 0.11;
const VIBRATION_MS = [60, 60, 60];

let audio: AudioContext | undefined;

// Browsers let a page sound or vibrate only after a gesture, and Safari wants the audio started inside one.
addEventListener(
  "click",
  () => {
    if (typeof AudioContext === "undefined") return;
    audio ??= new AudioContext();
    audio.resume().catch(() => undefined);
  },
  { capture: true },
);

function chime(context: AudioContext): void {
  for (const [index, frequency] of CHIME_HERTZ.entries()) {
    const start = context.currentTime + index * NOTE_SECONDS;
    const end = start + 3 * NOTE_SECONDS;
    const tone = new OscillatorNode(context, { frequency });
    const volume = new GainNode(context);
    volume.gain.setValueAtTime(0.2, start).exponentialRampToValueAtTime(0.001, end);
    tone.connect(volume).connect(context.destination);
    tone.start(start);
    tone.stop(end);
  }
}

export const alerts: Host["alerts"] = {
  limits: "A browser alerts you only while this page is open, and after you have tapped it once.",
  ring() {
    if (!audio) return;
    chime(audio);
    navigator.vibrate?.(VIBRATION_MS);
  },
  badge(count) {
    document.title = count ? `(${count}) Code Compa` : "Code Compa";
    // Two files, since the CSP allows no data: image.
    document.querySelector('link[rel="icon"]')?.setAttribute("href", count ? "./icon-waiting.svg" : "./icon.svg");
  },
  announce(text) {
    document.getElementById("announcer")?.replaceChildren(text);
  },
};
