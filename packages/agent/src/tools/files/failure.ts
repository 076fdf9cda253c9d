import { rethrowDiskFailure } from "@compa/local/files/open-file";
import { rethrowGitFailure } from "@compa/local/git/failure";
import { ConnectError } from "@connectrpc/connect";
import { type Tool, ToolError } from "../tool.ts";

async function explaining<T>(work: Promise<T>, signal: AbortSignal, explain: (error: Error) => never): Promise<T> {
  return work
    .catch((error) => {
      signal.throwIfAborted();
      return error instanceof ToolError ? Promise.reject(error) : explain(error);
    })
    .catch((error) => Promise.reject(error instanceof ConnectError ? new ToolError(error.rawMessage) : error));
}

function failingWith(explain: (error: Error) => never) {
  return <Input, Output>(tool: Tool<Input, Output>): Tool<Input, Output> => ({
    ...tool,
    async prepare(input, signal) {
      const intent = await explaining(tool.prepare(input, signal), signal, explain);
      return { ...intent, run: (running) => explaining(intent.run(running), running.signal, explain) };
    },
  });
}

/** The same tool, with what the disk or ripgrep refuses as a `ToolError`. */
export const diskTool = failingWith(rethrowDiskFailure);
export const gitTool = failingWith(rethrowGitFailure);
