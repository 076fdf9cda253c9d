// The shell tools as the model and the card see them. All that runs a command is loaded at the first one.
import { PLATFORM } from "@compa/local/platform";
import * as z from "zod";
import { type Kit, type Running, type Site, type Told, type Tool, ToolError } from "../tool.ts";
import type { Commands, Result } from "./commands.ts";

const DEFAULT_SECONDS = 120;
const MAX_SECONDS = 3600;
const MAX_WAIT_SECONDS = 300;
/** Linux takes 128 KiB in one variable, and Windows 32,767 characters in a line that holds it as base64 of UTF-16. */
const MAX_COMMAND_BYTES = PLATFORM.posix ? 100_000 : 12_000;

const shellInput = z.object({
  command: z.string().min(1),
  description: z.string().max(300).optional().describe("What it is for, in a few words, for the person who allows it"),
  timeoutSeconds: z
    .number()
    .positive()
    .max(MAX_SECONDS)
    .optional()
    .describe(`${DEFAULT_SECONDS} by default; none in the background`),
  background: z.boolean().optional().describe("Keep it running as a job, for a server or a watcher"),
  port: z
    .number()
    .int()
    .min(1024)
    .max(65535)
    .optional()
    .describe(
      "With background: the port that its server listens on. The call waits for it, and the browser can then open it",
    ),
});
const jobInput = z.object({ job: z.coerce.string() });
const outputInput = jobInput.extend({
  waitSeconds: z.number().min(0).max(MAX_WAIT_SECONDS).optional().describe("First wait up to this long for it to end"),
});

const SHELL_DESCRIPTION = PLATFORM.posix
  ? "Runs a bash command in the workspace. Each call is a new shell with no input, and all that it starts ends with it: use background, not &. " +
    "A sandbox lets it write only in the workspace and $TMPDIR (not /tmp, nor git's settings and hooks), hides credentials, and asks the person about each host that it dials. " +
    "Commands reach each other's servers on localhost. Of a long output you get the start and the end."
  : "Runs a PowerShell command in the workspace. Each call is a new shell with no input. Of a long output you get the start and the end.";

function statusOf({ exitCode, timedOut, job, server }: Result): string {
  if (timedOut) return "It ran out of time and was stopped. Give it more timeoutSeconds, or run it in the background.";
  if (!job) return exitCode === undefined ? "It was stopped." : `Exit code ${exitCode}.`;
  if (!server) return `Running as job ${job}.`;
  const { port, isUp } = server;
  return `Running as job ${job}. ${isUp ? `It serves http://localhost:${port}` : `Nothing listens on port ${port} yet.`}`;
}

function tell(result: Result): Told {
  const text = result.output ? `${result.output}\n\n${statusOf(result)}` : statusOf(result);
  return { text, failed: result.timedOut || Boolean(result.exitCode) };
}

function check({ command, background, port }: z.infer<typeof shellInput>): void {
  if (Buffer.byteLength(command) > MAX_COMMAND_BYTES) {
    throw new ToolError("The command is too long. Put its text in a file with write_file, and run that.");
  }
  if (command.includes("\0")) throw new ToolError("A command cannot hold a NUL character. Write it as an escape.");
  if (port && !background) throw new ToolError("A port is for a server that keeps running. Add background: true.");
}

/** Runs a command of another tool's in the session's sandbox. */
export type Sandboxed = (command: string, timeoutSeconds: number, running: Running) => Promise<Result>;

export interface ShellKit extends Kit {
  shell: Tool<z.infer<typeof shellInput>, Result>;
  /** Undefined where there is no sandbox. */
  sandboxed(): Promise<Sandboxed | undefined>;
}

export function shellKit(site: Site, { allowedHosts }: { allowedHosts: string[] }): ShellKit {
  let loading: Promise<Commands> | undefined;
  const load = (): Promise<Commands> => {
    loading ??= import("./commands.ts").then(({ Commands }) => new Commands(site, allowedHosts));
    return loading;
  };

  const shell: Tool<z.infer<typeof shellInput>, Result> = {
    name: "shell",
    description: SHELL_DESCRIPTION,
    input: shellInput,
    readOnly: false,
    async prepare(input) {
      check(input);
      const { command, background = false, port } = input;
      const { timeoutSeconds = background ? undefined : DEFAULT_SECONDS } = input;
      const commands = await load();
      // Chosen here, so that what runs is what the card showed.
      const sandbox = await commands.sandbox();
      const description = [background && "Keeps running in the background.", input.description]
        .filter(Boolean)
        .join(" ");
      const rawInput = {
        command,
        cwd: site.workspace,
        ...(description && { description }),
        ...(port && { port }),
        ...(sandbox instanceof Error && { sandbox: `none, so this can do all that you can. ${sandbox.message}` }),
      };
      return {
        showing: { title: command, kind: "execute", rawInput },
        run: (running) => commands.run(sandbox, { text: command, background, timeoutSeconds, port }, running),
      };
    },
    tell,
  };

  const jobOutput: Tool<z.infer<typeof outputInput>, Result> = {
    name: "job_output",
    description: "What a background job has printed since you last looked, and whether it still runs.",
    input: outputInput,
    readOnly: true,
    prepare: async ({ job, waitSeconds = 0 }) => ({
      showing: { title: `Output of job ${job}`, kind: "other" },
      reads: [],
      run: async (running) => (await load()).output(job, waitSeconds * 1000, running),
    }),
    tell,
  };

  const jobStop: Tool<z.infer<typeof jobInput>, Result> = {
    name: "job_stop",
    description: "Stops a background job, and all that it started.",
    input: jobInput,
    readOnly: false,
    prepare: async ({ job }) => ({
      showing: { title: `Stop job ${job}`, kind: "other" },
      // It only ends what was allowed to start, so nobody is asked.
      reads: [],
      run: async () => (await load()).stop(job),
    }),
    tell,
  };

  const sandboxed: ShellKit["sandboxed"] = async () => {
    const commands = await load();
    const sandbox = await commands.sandbox();
    if (sandbox instanceof Error) return undefined;
    return (text, timeoutSeconds, running) =>
      commands.run(sandbox, { text, background: false, timeoutSeconds }, running);
  };

  return { tools: [shell, jobOutput, jobStop], shell, sandboxed, close: async () => (await loading)?.close() };
}
