import { type ReactNode, useRef, useState } from "react";
import { WebView } from "react-native-webview";
import type { Emulator, EmulatorProps } from "./messages.ts";

/** A whole page, which terminal-page.cjs writes in here. */
declare const TERMINAL_PAGE: string;

const SOURCE = { html: TERMINAL_PAGE };
/** An address that is not listed would be handed to the phone's browser, so all are, and then refused. */
const ALL_ORIGINS = ["*"];
const CLEAR = { flex: 1, backgroundColor: "transparent" };

export function NativeEmulator({ onReport }: EmulatorProps): ReactNode {
  const view = useRef<WebView>(null);
  // A phone that is short of memory ends a WebView's process.
  const [life, setLife] = useState(0);
  const restart = (): void => setLife(life + 1);
  const emulator: Emulator = {
    take: (command) => view.current?.injectJavaScript(`emulator.take(${JSON.stringify(command)});true`),
  };
  return (
    <WebView
      key={life}
      ref={view}
      source={SOURCE}
      style={CLEAR}
      onMessage={({ nativeEvent }) => onReport(JSON.parse(nativeEvent.data), emulator)}
      originWhitelist={ALL_ORIGINS}
      onShouldStartLoadWithRequest={({ url }) => url === "about:blank"}
      onContentProcessDidTerminate={restart}
      onRenderProcessGone={restart}
      keyboardDisplayRequiresUserAction={false}
      hideKeyboardAccessoryView
      scrollEnabled={false}
      overScrollMode="never"
      textZoom={100}
    />
  );
}
