import * as z from "zod/mini";
import { lenient, someText } from "../acp/content.ts";
import { oneLine } from "../sessions/item-text.ts";

const MAX_ENTRIES = 500;
const MAX_ID_LENGTH = 300;

const described = { name: someText, description: someText };
const value = z.object({ ...described, value: someText });
const facts = z.object({
  currentModeId: someText,
  modes: lenient(
    z.object({ currentModeId: someText, availableModes: z.array(z.object({ ...described, id: z.string() })) }),
  ),
  models: lenient(
    z.object({ currentModelId: someText, availableModels: z.array(z.object({ ...described, modelId: z.string() })) }),
  ),
  configOptions: lenient(
    z.array(
      z.object({
        id: z.string(),
        name: someText,
        category: someText,
        currentValue: someText,
        options: lenient(z.array(z.extend(value, { options: lenient(z.array(value)) }))),
      }),
    ),
  ),
  availableCommands: lenient(
    z.array(z.object({ name: z.string(), description: someText, input: lenient(z.object({ hint: someText })) })),
  ),
});

export interface Entry {
  id: string;
  name: string;
  description: string;
}

/** A mode or a model. Agents tell each in a field of its own, as a configuration option, or as both. */
export interface Setting {
  entries: Entry[];
  current?: string;
  /** Set where it is changed as a configuration option. */
  configId?: string;
}

export type SettingName = "mode" | "model";

export interface Offered {
  mode: Setting;
  model: Setting;
  /** The name of a switch, apart from the mode, that is on and by which the agent approves everything. */
  allowsAll?: string;
  commands: { name: string; description: string; hint: string }[];
}

export const NOTHING_OFFERED: Offered = { mode: { entries: [] }, model: { entries: [] }, commands: [] };

function entriesOf(given: { id?: string; name?: string; description?: string }[]): Entry[] {
  return given.slice(0, MAX_ENTRIES).flatMap(({ id, name, description = "" }) => {
    if (!id || id.length > MAX_ID_LENGTH) return [];
    return { id, name: oneLine(name || id), description: oneLine(description) };
  });
}

/** What an agent offers, after one of its replies or updates. */
export function afterMessage(before: Offered, message: unknown): Offered {
  const { currentModeId, modes, models, configOptions, availableCommands } = facts.safeParse(message).data ?? {};
  const read = (name: SettingName, own: Setting | undefined): Setting => {
    const option = configOptions?.find(({ id, category }) => (category ?? id) === name);
    if (!option?.options) return own ?? before[name];
    const values = option.options.flatMap((group) => group.options ?? group);
    const entries = entriesOf(values.map((one) => ({ ...one, id: one.value })));
    return { entries, current: option.currentValue, configId: option.id };
  };
  const mode = read("mode", modes && { entries: entriesOf(modes.availableModes), current: modes.currentModeId });
  const ownModels = models?.availableModels.map((one) => ({ ...one, id: one.modelId }));
  const commands = availableCommands?.slice(0, MAX_ENTRIES).map(({ name, description = "", input }) => ({
    name: oneLine(name),
    description: oneLine(description),
    hint: oneLine(input?.hint ?? ""),
  }));
  const switchedOn = configOptions?.find(
    ({ category, currentValue }) => category === "permissions" && currentValue === "on",
  );
  return {
    mode: currentModeId === undefined ? mode : { ...mode, current: currentModeId },
    model: read("model", ownModels && { entries: entriesOf(ownModels), current: models?.currentModelId }),
    allowsAll: configOptions ? switchedOn && oneLine(switchedOn.name ?? switchedOn.id) : before.allowsAll,
    commands: commands ?? before.commands,
  };
}

/** By its id, or by its name in any letter case. */
export function findEntry({ entries }: Setting, wanted: string | undefined): Entry | undefined {
  return (
    entries.find(({ id }) => id === wanted) ?? entries.find(({ name }) => name.toLowerCase() === wanted?.toLowerCase())
  );
}

export function notOffered(label: string, name: SettingName, { entries }: Setting, wanted: string): string {
  const some = entries.slice(0, 20).map(({ id }) => id);
  const next = some.length > 0 ? `Choose one of: ${some.join(", ")}.` : `Leave the ${name} out.`;
  return `${label} has no ${name} "${oneLine(wanted)}". ${next}`;
}
