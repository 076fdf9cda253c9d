import { defineConfig } from "vitest/config";

// Tests that read published data, which is not in the repository.
export default defineConfig({ test: { root: import.meta.dirname, include: ["test/*.data.ts"] } });
