// dist/opencode-plugin.cjs, which the file that `connect` writes loads into OpenCode.
import { findHome } from "@compa/local/home";
import { type FirstLineContext, startFirstLine } from "./first-line.ts";
import { type SecondLineContext, startSecondLine } from "./second-line.ts";

export function plugin(homeFolder: string) {
  const home = findHome(homeFolder);
  return {
    server: async (context: FirstLineContext) => startFirstLine(context, home),
    setup: async (context: SecondLineContext) => startSecondLine(context, home),
  };
}
