import { createInterface } from "node:readline";

/** Asks on the terminal. Anything but a yes is a no, and Ctrl-C ends the program. */
export function confirm(question: string): Promise<boolean> {
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise((resolve) => {
    prompt.on("close", () => resolve(false));
    prompt.on("SIGINT", () => process.kill(process.pid, "SIGINT"));
    prompt.question(`${question} [y/N] `, (reply) => {
      resolve(/^y(es)?$/i.test(reply.trim()));
      prompt.close();
    });
  });
}
