import type { Provider } from "./providers.ts";

/** Where a model's requests go, in which format, and with which key. */
export interface Route {
  provider: Provider;
  model: string;
  url: URL;
  /** Empty for a server that was given none. */
  key: string;
  /** Where the key came from, or where one would be looked for. */
  keyVariable: string;
}
