import type { ReactNode } from "react";
import { TerminalView } from "../terminal/terminal-view.tsx";
import type { Bench } from "./bench.ts";

export function Terminal({ workspace = "" }: Bench): ReactNode {
  return <TerminalView workspace={workspace} />;
}
