// dist/opencode-plugin.cjs, which the file that `connect` writes loads into OpenCode.
import { findHome } from "@compa/local/home";
import { type FirstLineContext, startFirstLine } from "./first-line.ts";
import { type FirstLineConfig, lowerOurRules } from "./rule-order.ts";
import { keepDenial, type SecondLineContext, startSecondLine } from "./second-line.ts";

/** Keeps our ask rules from undoing a denial. It runs even when we stand down, since `compa acp` then makes the cards. */
export const guard = {
  server: async () => ({ config: async (config: FirstLineConfig) => lowerOurRules(config) }),
  async setup(context: SecondLineContext) {
    if (context.event) await context.permission.hook("evaluate", (evaluation) => keepDenial(context, evaluation));
  },
};

export function plugin(homeFolder: string) {
  const home = findHome(homeFolder);
  return {
    server: async (context: FirstLineContext) => ({ ...(await guard.server()), ...startFirstLine(context, home) }),
    async setup(context: SecondLineContext) {
      await guard.setup(context);
      return startSecondLine(context, home);
    },
  };
}
