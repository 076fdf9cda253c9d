import type { ReactNode } from "react";
import { Mono } from "./text.tsx";
import { Visible } from "./visible.tsx";

/** A rule in the bridge's words, for use inside Body. Its pattern, between the outermost backticks, is monospaced. */
export function RuleWords({ text }: { text: string }): ReactNode {
  const [open, close] = [text.indexOf("`"), text.lastIndexOf("`")];
  if (open === close) return <Visible text={text} />;
  return (
    <>
      <Visible text={text.slice(0, open)} />
      <Mono fontSize="$body" color="$accentText">
        <Visible code text={text.slice(open + 1, close)} />
      </Mono>
      <Visible text={text.slice(close + 1)} />
    </>
  );
}
