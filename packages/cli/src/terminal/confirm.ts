import { createInterface } from "node:readline";

/** Reads a line from the terminal. The end of input is an empty one, and Ctrl-C ends the program. */
export function askLine(question: string): Promise<string> {
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise((resolve) => {
    prompt.on("close", () => resolve(""));
    prompt.on("SIGINT", () => process.kill(process.pid, "SIGINT"));
    prompt.question(question, (reply) => {
      resolve(reply.trim());
      prompt.close();
    });
  });
}

/** Anything but a yes is a no. */
export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test(await askLine(`${question} [y/N] `));
}
