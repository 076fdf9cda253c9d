import * as z from "zod/mini";
import { lenient, someText } from "./content.ts";

const choice = z.object({ value: someText, name: someText });
const configOption = z.object({
  id: z.string(),
  category: someText,
  currentValue: someText,
  options: lenient(z.array(z.extend(choice, { options: lenient(z.array(choice)) }))),
});

const modeFacts = z.object({
  currentModeId: someText,
  modes: lenient(
    z.object({ currentModeId: z.string(), availableModes: z.array(z.object({ id: z.string(), name: z.string() })) }),
  ),
  configOptions: lenient(z.array(configOption)),
});

/** A session's mode by its name for people. Agents tell it as a mode, as a configuration option, or as both. */
export class Modes {
  readonly #names = new Map<string | undefined, string | undefined>();

  /** Reads the reply that opened a session, or an update. Undefined if it does not tell the mode. */
  read(message: unknown): string | undefined {
    const { currentModeId, modes, configOptions } = modeFacts.safeParse(message).data ?? {};
    const option = configOptions?.find(({ id, category }) => (category ?? id) === "mode");
    for (const { id, name } of modes?.availableModes ?? []) this.#names.set(id, name);
    for (const { value, name } of option?.options?.flatMap((group) => group.options ?? group) ?? []) {
      this.#names.set(value, name);
    }
    const current = currentModeId ?? option?.currentValue ?? modes?.currentModeId;
    return current === undefined ? undefined : (this.#names.get(current) ?? current);
  }
}
