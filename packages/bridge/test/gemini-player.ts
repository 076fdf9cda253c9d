import { readFileSync } from "node:fs";
import { join } from "node:path";

export const geminiPayload = (name) =>
  JSON.parse(readFileSync(join(import.meta.dirname, `payloads/gemini/${name}.json`), "utf8"));

/** Runs Gemini's hooks from their captured payloads. `said` is what Gemini would read, or undefined for no opinion. */
export function geminiPlayer(bridge, common = {}) {
  return async (name, changes = {}) => {
    const { request, output } = await bridge.hook(
      { ...geminiPayload(name), ...common, ...changes },
      { agent: "gemini" },
    );
    const said = output.then((text) => (text ? JSON.parse(text) : undefined));
    said.catch(() => {});
    return { request, said };
  };
}
