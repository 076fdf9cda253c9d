// The scripted model server, in this process. e2e/support/model-script.mjs describes the steps.
import { once } from "node:events";
import type { IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";
import { scriptedServer } from "../../../e2e/support/model-script.mjs";

interface Heard {
  path: string;
  kind: "main" | "side" | "other";
  body: Record<string, unknown>;
  headers: IncomingHttpHeaders;
}

interface ModelServer {
  /** For CODRA_BASE_URL. */
  url: string;
  /** The steps that are left. Push to add more. */
  steps: object[];
  requests: Heard[];
}

/** It stops when the test ends. */
export async function startModelServer(script: object[] = []): Promise<ModelServer> {
  const steps = [...script];
  const requests: Heard[] = [];
  const server = scriptedServer(steps, (request: Heard) => requests.push(request));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, steps, requests };
}
