import { Script } from "node:vm";

/** V8 checks its own version before it uses compiled code, but not the system that the code was made on. */
export function codeCacheName(chunk: string): string {
  return `${chunk}.${process.platform}-${process.arch}.v8`;
}

/** A script whose value is the chunk as a function. V8 ignores compiled code from another release of Node. */
export function compileChunk(filename: string, source: string, cachedData?: Buffer): Script {
  return new Script(`(function(module,exports,require,__filename){${source}\n})`, { filename, cachedData });
}
