import { Code, ConnectError } from "@connectrpc/connect";

/** For what cannot be done as things stand. `output` is the end of what a program printed. */
export function refusal(sentence: string, output = ""): ConnectError {
  return new ConnectError(output ? `${sentence}\n\n${output}` : sentence, Code.FailedPrecondition);
}

/** For input that could never be right. */
export function invalid(message: string): ConnectError {
  return new ConnectError(message, Code.InvalidArgument);
}
