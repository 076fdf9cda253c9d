import { join } from "node:path";
import { fileURLToPath } from "node:url";
import tailwindcss from "@tailwindcss/vite";
import { build } from "vite";

/** Writes buddy.js and buddy.css to `folder`. Returns the sources that went in, for the licence notices. */
export async function buildBuddyView(folder: string): Promise<string[]> {
  const sources = [fileURLToPath(import.meta.resolve("tailwindcss/index.css"))];
  await build({
    configFile: false,
    root: import.meta.dirname,
    logLevel: "warn",
    define: { "process.env.NODE_ENV": '"production"' },
    oxc: { jsx: { runtime: "automatic", development: false } },
    plugins: [tailwindcss(), { name: "sources", moduleParsed: ({ id }) => void sources.push(id) }],
    build: {
      outDir: folder,
      emptyOutDir: false,
      lib: {
        entry: join(import.meta.dirname, "main.tsx"),
        name: "buddy",
        formats: ["iife"],
        fileName: () => "buddy.js",
        cssFileName: "buddy",
      },
    },
  });
  return sources;
}
