// The script of the native app's WebView. terminal-page.cjs bundles it into the app.
import { mountEmulator } from "./emulator.ts";

declare const ReactNativeWebView: { postMessage(text: string): void };

mountEmulator(document.body.appendChild(document.createElement("main")), (report, emulator) => {
  Object.assign(window, { emulator });
  ReactNativeWebView.postMessage(JSON.stringify(report));
});
