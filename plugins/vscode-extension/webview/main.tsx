/// <reference types="vite/client" />
import { createRoot } from "react-dom/client";
import type { FromView, ViewState } from "../src/buddy/view-state.ts";
import { App } from "./app.tsx";
import "./buddy.css";

declare function acquireVsCodeApi(): { postMessage(message: FromView): void };

const editor = acquireVsCodeApi();
const root = createRoot(document.body.appendChild(document.createElement("div")));

window.addEventListener("message", ({ data, origin }: MessageEvent<ViewState>) => {
  if (origin === window.origin) root.render(<App state={data} onRemedy={(remedy) => editor.postMessage(remedy)} />);
});
editor.postMessage("ready");
