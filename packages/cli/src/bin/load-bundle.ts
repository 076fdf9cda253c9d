import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { codeCacheName, compileChunk } from "./chunk.ts";

/**
 * Runs `main.cjs` of a folder of CommonJS chunks and returns its exports.
 *
 * All chunks are read now and each is parsed on first use. `require` would read them late, and fail in a bridge
 * whose package has been upgraded or removed since it started.
 */
export function loadBundle<Exports>(folder: string): Exports {
  const sources = new Map(readdirSync(folder).map((name) => [`./${name}`, readFileSync(join(folder, name))]));
  const modules = new Map<string, { exports: unknown }>();

  const load = (name: string): unknown => {
    const loaded = modules.get(name);
    if (loaded) return loaded.exports;
    const source = sources.get(name);
    if (!source) return require(name);
    sources.delete(name);
    const chunk = { exports: {} };
    modules.set(name, chunk);
    const filename = join(folder, name);
    const script = compileChunk(filename, source.toString(), sources.get(codeCacheName(name)));
    sources.delete(codeCacheName(name));
    script.runInThisContext()(chunk, chunk.exports, load, filename);
    return chunk.exports;
  };
  return load("./main.cjs") as Exports;
}
