// What differs between providers. Each one's library is loaded at its first step.
import type { LanguageModelV3, LanguageModelV3CallOptions } from "@ai-sdk/provider";

/** Always given in full, so that no library looks in the environment for a key or an address. */
interface Access {
  baseURL: string;
  apiKey: string;
  fetch: typeof fetch;
}

export interface Provider {
  /** As in `--model NAME:MODEL`. */
  name: string;
  /** The end of its base URL. */
  version: string;
  /** In tokens. Assumed until the settings or the server say otherwise. */
  contextSize: number;
  /** A tool's result may hold a picture. */
  picturesInResults: boolean;
  /** Its prompts are cached only up to a message that is marked with this. */
  cacheMark?: LanguageModelV3CallOptions["providerOptions"];
  /** Said of each tool, where the default would make every optional field a required one. */
  strict?: false;
  options?(model: string, conversation: string): Partial<LanguageModelV3CallOptions>;
  load(model: string, access: Access): Promise<LanguageModelV3>;
}

/** A provider with a service of its own. */
export interface Vendor extends Provider {
  url: string;
  /** The variable with which its own tools send its key to a gateway. */
  urlVariable: string;
  keyVariables: [string, ...string[]];
  ownModels: RegExp;
  defaultModel: string;
}

/** These refuse their own earlier thinking once the tools or the history have changed, as ours do between phases. */
const BINDS_THINKING = /claude-(?:fable-5-[12]|(?:opus|sonnet)-5-5)/;

/** In the order in which their keys are tried. */
export const VENDORS: Vendor[] = [
  {
    name: "anthropic",
    url: "https://api.anthropic.com",
    version: "v1",
    urlVariable: "ANTHROPIC_BASE_URL",
    keyVariables: ["ANTHROPIC_API_KEY"],
    ownModels: /^claude-/,
    defaultModel: "claude-sonnet-5-5",
    contextSize: 200_000,
    picturesInResults: true,
    cacheMark: { anthropic: { cacheControl: { type: "ephemeral" } } },
    options: (model) => ({
      // The reply's limit counts against the context, and the library's default would take most of it.
      maxOutputTokens: 32_000,
      ...(BINDS_THINKING.test(model) && {
        providerOptions: { anthropic: { thinking: { blockBinding: { prefixMismatchBehavior: "drop_block" } } } },
      }),
    }),
    load: async (model, access) => (await import("@ai-sdk/anthropic")).createAnthropic(access).messages(model),
  },
  {
    name: "openai",
    url: "https://api.openai.com",
    version: "v1",
    urlVariable: "OPENAI_BASE_URL",
    keyVariables: ["OPENAI_API_KEY"],
    ownModels: /^(?:gpt-\d|o\d|chatgpt-)/,
    defaultModel: "gpt-5.6",
    contextSize: 200_000,
    picturesInResults: true,
    strict: false,
    // With nothing stored at OpenAI, its reasoning comes back encrypted and stays in our history.
    options: (_, conversation) => ({ providerOptions: { openai: { store: false, promptCacheKey: conversation } } }),
    load: async (model, access) => (await import("@ai-sdk/openai")).createOpenAI(access).responses(model),
  },
  {
    name: "google",
    url: "https://generativelanguage.googleapis.com",
    version: "v1beta",
    urlVariable: "GOOGLE_GEMINI_BASE_URL",
    keyVariables: ["GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "GOOGLE_API_KEY"],
    ownModels: /^gemini-/,
    defaultModel: "gemini-flash-latest",
    contextSize: 1_000_000,
    picturesInResults: true,
    load: async (model, access) => (await import("@ai-sdk/google")).createGoogleGenerativeAI(access).chat(model),
  },
];

/** Any server of OpenAI's chat completions. */
export const COMPATIBLE: Provider = {
  name: "compatible",
  version: "v1",
  contextSize: 32_768,
  picturesInResults: false,
  async load(model, access) {
    const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
    return createOpenAICompatible({ ...access, name: "compatible", includeUsage: true }).chatModel(model);
  },
};

/** The key for a server that `--base-url` or the settings name. */
export const SERVER_KEY = "CODRA_API_KEY";
