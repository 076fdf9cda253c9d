import { Script } from "node:vm";

// A bundle is one file: the length of its index, the index as JSON, then each chunk's source and compiled code.

export const INDEX_LENGTH_BYTES = 4;

/** V8 checks its own version before it uses compiled code, but not the system that the code was made on. */
export const SYSTEM = `${process.platform}-${process.arch}`;

export interface BundleIndex {
  system: string;
  /** By the name under which it is required. `start` counts from the end of the index. */
  chunks: Record<string, [start: number, sourceBytes: number, compiledBytes: number]>;
}

/** A script whose value is the chunk as a function. V8 ignores compiled code from another release of Node. */
export function compileChunk(filename: string, source: string, cachedData?: Buffer): Script {
  return new Script(`(function(module,exports,require,__filename){${source}\n})`, { filename, cachedData });
}

export function packBundle(system: string, chunks: { name: string; source: Buffer; compiled: Buffer }[]): Buffer {
  const index: BundleIndex = { system, chunks: {} };
  let start = 0;
  for (const { name, source, compiled } of chunks) {
    index.chunks[name] = [start, source.length, compiled.length];
    start += source.length + compiled.length;
  }
  const indexText = Buffer.from(JSON.stringify(index));
  const indexLength = Buffer.alloc(INDEX_LENGTH_BYTES);
  indexLength.writeUInt32BE(indexText.length);
  return Buffer.concat([indexLength, indexText, ...chunks.flatMap(({ source, compiled }) => [source, compiled])]);
}
