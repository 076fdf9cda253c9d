// Builds the Node parts of dist/. Files are replaced one by one and atomically, so a running copy never sees half of one.
import { mkdir, rename, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { type BuildOptions, build, type Metafile, type Plugin, transform } from "esbuild";
import { compileChunk, packBundle, SYSTEM } from "../packages/cli/src/bin/chunk.ts";
import { licenceNotices } from "./licences.ts";

const ROOT = join(import.meta.dirname, "..");
const DIST = join(ROOT, "dist");

/** Zod names all its translations in one object, which would put 300 kB of them in every bundle and in memory. */
const ENGLISH_ONLY: Plugin = {
  name: "english-only",
  setup(bundler) {
    const contents = 'export { default as en } from "./en.js";';
    bundler.onLoad({ filter: /[\\/]zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({ contents }));
  },
};

/** The MCP SDK makes a validator that only `listTools` and `elicitInput` use. We call neither, and ajv is 136 kB. */
const WITHOUT_AJV: Plugin = {
  name: "without-ajv",
  setup(bundler) {
    const contents = "export class AjvJsonSchemaValidator {}";
    bundler.onLoad({ filter: /[\\/]validation[\\/]ajv-provider\.js$/ }, () => ({ contents }));
  },
};

/** The table of agents names each one's adapter, which only a bridge ever loads. */
const WITHOUT_ADAPTERS: Plugin = {
  name: "without-adapters",
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\/adapter\.ts$/ }, ({ kind, importer, path }) =>
      kind === "dynamic-import" && basename(importer) === "agent.ts" ? { path, external: true } : undefined,
    );
  },
};

const COMMON = {
  absWorkingDir: ROOT,
  bundle: true,
  platform: "node",
  target: "node20",
  // Some libraries' CommonJS builds are UMD, which cannot be bundled or tree-shaken.
  mainFields: ["module", "main"],
  external: ["@lydell/node-pty", "@photostructure/sqlite", "@vscode/ripgrep"],
  plugins: [ENGLISH_ONLY, WITHOUT_AJV],
  legalComments: "none",
  metafile: true,
  write: false,
  logLevel: "warning",
} satisfies BuildOptions;

/** Names are kept, so that a stack trace in the log can be read. */
const COMPACT = { minifyWhitespace: true, minifySyntax: true, lineLimit: 200 };

async function replaceFile(path: string, text: string | Buffer, mode = 0o644): Promise<void> {
  const draft = join(DIST, `.${basename(path)}.${process.pid}.${crypto.randomUUID()}`);
  await writeFile(draft, text, { mode });
  await rename(draft, path);
}

/** The names of a chunk and of all that load with it. */
function loadedWith(path: string, outputs: Metafile["outputs"], names = new Set<string>()): Set<string> {
  names.add(basename(path));
  for (const { path: next, kind, external } of outputs[path]?.imports ?? []) {
    if (kind === "import-statement" && !external && !names.has(basename(next))) loadedWith(next, outputs, names);
  }
  return names;
}

/**
 * With `whole`, all functions are compiled, and not only the outermost as V8 would by itself. That takes a tenth off
 * the start, and twice the room of the source.
 */
function codeCache(path: string, code: string, whole: boolean): Buffer {
  if (whole) setFlagsFromString("--no-lazy");
  const script = compileChunk(path, code);
  // The cache records the flags in force, and is ignored unless they are those of the process that loads it.
  setFlagsFromString("--lazy");
  return script.createCachedData();
}

async function buildScript(entry: string, name: string): Promise<Metafile> {
  const { outputFiles, metafile } = await build({
    ...COMMON,
    ...COMPACT,
    entryPoints: [entry],
    format: "cjs",
    banner: { js: "#!/usr/bin/env node" },
  });
  for (const { text } of outputFiles) await replaceFile(join(DIST, name), text, 0o755);
  return metafile;
}

/**
 * A bundle of chunks, one for each `import()`, with shared modules in chunks of their own. esbuild splits only ES
 * modules, which Node is slower to start and whose imports of built-ins run every lazy getter, so each chunk is then
 * turned into CommonJS.
 */
async function buildChunks(entry: string, name: string, ...plugins: Plugin[]): Promise<Metafile> {
  const folder = join(DIST, name);
  const { outputFiles, metafile } = await build({
    ...COMMON,
    plugins: [...COMMON.plugins, ...plugins],
    entryPoints: { main: entry },
    format: "esm",
    splitting: true,
    outdir: folder,
    outExtension: { ".js": ".cjs" },
  });
  const chunks: Parameters<typeof packBundle>[1] = [];
  const atStart = loadedWith(`dist/${name}/main.cjs`, metafile.outputs);
  for (const { path, text } of outputFiles) {
    const { code } = await transform(text, {
      ...COMPACT,
      format: "cjs",
      target: COMMON.target,
      supported: { "dynamic-import": false },
      banner: '"use strict";',
    });
    const compiled = codeCache(path, code, atStart.has(basename(path)));
    chunks.push({ name: `./${basename(path)}`, source: Buffer.from(code), compiled });
  }
  await replaceFile(`${folder}.bundle`, packBundle(SYSTEM, chunks));
  return metafile;
}

await mkdir(DIST, { recursive: true });
const results = await Promise.allSettled([
  buildScript("packages/cli/src/bin/compa.ts", "compa.cjs"),
  buildScript("packages/cli/src/hook/main.ts", "hook.cjs"),
  buildScript("packages/bridge/src/agents/opencode/plugin/main.ts", "opencode-plugin.cjs"),
  buildScript("packages/bridge/src/agents/copilot/extension.ts", "copilot-extension.cjs"),
  buildScript("packages/bridge/src/policy/rating-thread.ts", "rating-thread.cjs"),
  buildScript("packages/bridge/src/driven/sweeper.ts", "sweeper.cjs"),
  buildChunks("packages/cli/src/bridge-process.ts", "bridge"),
  buildChunks("packages/cli/src/program.ts", "cli", WITHOUT_ADAPTERS),
  buildChunks("packages/cli/src/mcp/main.ts", "mcp"),
  buildChunks("packages/relay/src/main.ts", "relay"),
  buildChunks("packages/agent/src/main.ts", "agent"),
]);
const inputs = results.flatMap((result) => {
  if (result.status === "fulfilled") return Object.keys(result.value.inputs);
  console.error(String(result.reason).split("\n")[0]);
  process.exitCode = 1;
  return [];
});
await replaceFile(join(DIST, "THIRD-PARTY-LICENSES.txt"), licenceNotices(inputs.map((input) => join(ROOT, input))));
