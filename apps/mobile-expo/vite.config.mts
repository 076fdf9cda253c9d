import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { defineConfig, type Plugin } from "vite";
import { serviceWorkers } from "./workers.mts";

const outDir = fileURLToPath(new URL("../../dist/web", import.meta.url));

/** The bridge compresses nothing itself: it serves these beside the originals. */
const precompress: Plugin = {
  name: "precompress",
  writeBundle() {
    for (const name of readdirSync(outDir, { recursive: true, encoding: "utf8" })) {
      if (!/\.(html|js|svg)$/.test(name)) continue;
      const path = join(outDir, name);
      const content = readFileSync(path);
      writeFileSync(`${path}.gz`, gzipSync(content, { level: 9 }));
      writeFileSync(`${path}.br`, brotliCompressSync(content));
    }
  },
};

export default defineConfig({
  // Relative addresses let the folder be hosted under any path.
  base: "./",
  plugins: [serviceWorkers(outDir), precompress],
  // Tamagui reads a few settings from `process.env`, all of which stay unset.
  define: { "process.env.NODE_ENV": '"production"', "process.env": "{}" },
  build: {
    outDir,
    emptyOutDir: true,
    modulePreload: false,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 700,
    license: { fileName: "THIRD-PARTY-LICENSES.txt" },
  },
});
