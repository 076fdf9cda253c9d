// A model on the scripted server, and one step of it.
import type { ModelMessage } from "ai";
import * as z from "zod";
import { chooseModel } from "../src/model/choose.ts";
import type { Model } from "../src/model/model.ts";
import type { Settings } from "../src/settings.ts";
import type { Tool } from "../src/tools/tool.ts";
import { startModelServer } from "./model-server.ts";

export const KEY = "test-key-0123456789";
export const QUICK = { firstWaitMs: 0.1, silenceMs: 20_000 };

const READ: Tool = {
  name: "read_file",
  description: "Reads a file.",
  input: z.object({ path: z.string() }),
  readOnly: true,
  prepare: () => Promise.reject(new Error("A model never runs a tool.")),
  tell: () => ({ text: "" }),
};

export async function connect(script: object[], settings: Partial<Settings> = {}, silenceMs = QUICK.silenceMs) {
  const server = await startModelServer(script);
  const model = chooseModel({ ...settings, baseUrl: server.url }, { CODRA_API_KEY: KEY }, { ...QUICK, silenceMs });
  return { ...server, model };
}

/** `heard` is the streamed text and the words of each retry. */
export function ask(model: Model, history: ModelMessage[] = []) {
  const heard: string[] = [];
  const control = new AbortController();
  const step = model.step({
    system: "Be brief.",
    messages: [{ role: "user", content: "Read a.txt" }, ...history],
    tools: [READ],
    signal: control.signal,
    onText: (text) => heard.push(text),
    onRetry: (words) => heard.push(words),
  });
  return { step, heard, stop: () => control.abort() };
}
