import { request } from "node:http";
import { Readable } from "node:stream";

interface Init {
  method: string;
  headers: Record<string, string>;
  body: Uint8Array;
  signal: AbortSignal;
}

/** Stands in for the native module behind expo/fetch, with real HTTP. Jest's globals hide Node's own fetch. */
export function fetch(url: string, { method, headers, body, signal }: Init): Promise<object> {
  return new Promise((resolve, reject) => {
    const call = request(url, { method, headers }, (response) =>
      resolve({
        status: response.statusCode,
        get body() {
          return Readable.toWeb(response);
        },
        arrayBuffer: async () => new Uint8Array(Buffer.concat(await response.toArray())).buffer,
      }),
    );
    signal.addEventListener("abort", () => call.destroy());
    call.on("error", reject).end(body);
  });
}
