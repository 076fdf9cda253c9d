import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build, type Plugin } from "vite";

/** Builds the two service workers beside the finished app, each as one classic script at a fixed address. */
export function serviceWorkers(outDir: string): Plugin {
  const bundle = (name: string, define: Record<string, string>): Promise<unknown> =>
    build({
      configFile: false,
      publicDir: false,
      logLevel: "warn",
      define,
      build: {
        outDir,
        emptyOutDir: false,
        rolldownOptions: {
          input: fileURLToPath(new URL(`src/push/workers/${name}.ts`, import.meta.url)),
          output: { format: "iife", entryFileNames: `${name}.js` },
        },
      },
    });
  return {
    name: "service-workers",
    async writeBundle() {
      const files = readdirSync(outDir, { recursive: true, encoding: "utf8" })
        .filter((name) => /\.(html|js|css|svg|png|webmanifest)$/.test(name))
        .map((name) => name.replaceAll("\\", "/"))
        .sort();
      const hash = createHash("sha256");
      for (const name of files) hash.update(readFileSync(join(outDir, name)));
      const shell = { version: hash.digest("hex").slice(0, 16), files: files.filter((name) => name !== "index.html") };
      await bundle("sw", { SHELL: JSON.stringify(shell) });
      await bundle("push-worker", {});
    },
  };
}
