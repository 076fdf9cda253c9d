import { openSync, readSync } from "node:fs";
import { join } from "node:path";
import { type BundleIndex, compileChunk, INDEX_LENGTH_BYTES, SYSTEM } from "./chunk.ts";

/**
 * Runs the main chunk of the bundle `<path>.bundle` and returns its exports.
 *
 * Each chunk is read on first use, from a file that stays open. So a bridge holds only the code that it runs, and
 * goes on working after its package has been upgraded or removed.
 */
export function loadBundle<Exports>(path: string): Exports {
  const file = openSync(`${path}.bundle`, "r");
  const read = (position: number, length: number): Buffer => {
    const bytes = Buffer.allocUnsafeSlow(length);
    return bytes.subarray(0, readSync(file, bytes, 0, length, position));
  };
  const indexBytes = read(0, INDEX_LENGTH_BYTES).readUInt32BE();
  const { system, chunks }: BundleIndex = JSON.parse(read(INDEX_LENGTH_BYTES, indexBytes).toString());
  const modules = new Map<string, { exports: unknown }>();

  const load = (name: string): unknown => {
    const loaded = modules.get(name);
    if (loaded) return loaded.exports;
    const place = chunks[name];
    if (!place) return require(name);
    const [start, sourceBytes, compiledBytes] = place;
    const bytes = read(INDEX_LENGTH_BYTES + indexBytes + start, sourceBytes + compiledBytes);
    const chunk = { exports: {} };
    modules.set(name, chunk);
    const filename = join(path, name);
    const compiled = system === SYSTEM ? bytes.subarray(sourceBytes) : undefined;
    const script = compileChunk(filename, bytes.toString("utf8", 0, sourceBytes), compiled);
    script.runInThisContext()(chunk, chunk.exports, load, filename);
    return chunk.exports;
  };
  return load("./main.cjs") as Exports;
}
