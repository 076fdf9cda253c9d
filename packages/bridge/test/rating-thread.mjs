// A worker thread is outside Vitest, so it needs a loader of its own for TypeScript.
import { tsImport } from "tsx/esm/api";

await tsImport("../src/policy/rating-thread.ts", import.meta.url);
