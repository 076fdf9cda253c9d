import type { Controls, Selectable } from "@compa/proto/driven";
import type { ReactNode } from "react";
import type { Fetched } from "../ui/fetched.tsx";
import { Note, Warning } from "../ui/message.tsx";
import { Awaited, Options, Picker } from "./picker.tsx";

const APPROVES_ITSELF = "The agent approves actions by itself in this mode. Rules may not see those.";

const LOOKS = {
  model: { label: "Model", icon: "model", unnamed: "The agent’s own" },
  mode: { label: "Mode", icon: "shield", unnamed: "Asks first" },
} as const;

export type ControlKind = keyof typeof LOOKS;

interface ControlPickerProps {
  kind: ControlKind;
  controls: Fetched<Controls | undefined>;
  chosen: Partial<Pick<Selectable, "id" | "name" | "approvesItself">>;
  disabled?: boolean;
  onOpen?(): void;
  onChoose(id: string): void;
}

export function optionsOf(controls: Controls | undefined, kind: ControlKind): Selectable[] | undefined {
  return kind === "mode" ? controls?.modes : controls?.models;
}

/** An agent's model or its mode, before a start or during a session. */
export function ControlPicker({ kind, controls, chosen, disabled, onOpen, onChoose }: ControlPickerProps): ReactNode {
  const { label, icon, unnamed } = LOOKS[kind];
  const options = optionsOf(controls.value, kind)?.map(({ id, name, description, approvesItself }) => ({
    id,
    name,
    description: [description, approvesItself && "Rules may not see what it approves."].filter(Boolean).join("\n"),
  }));
  const value = chosen.name || chosen.id || (options?.length === 0 ? LOOKS.model.unnamed : unnamed);
  return (
    <>
      <Picker label={label} icon={icon} value={value} onOpen={onOpen}>
        {(fold) =>
          !options ? (
            <Awaited fetched={controls} words="Asking the agent. The first time, this can take half a minute." />
          ) : options.length === 0 ? (
            <Note icon="info" text={`This agent offers no choice of ${kind}.`} />
          ) : (
            <Options
              label={label}
              options={options}
              chosen={chosen.id}
              disabled={disabled}
              onChoose={(id) => {
                onChoose(id);
                fold();
              }}
            />
          )
        }
      </Picker>
      {chosen.approvesItself && <Warning margin="$xs">{APPROVES_ITSELF}</Warning>}
    </>
  );
}
