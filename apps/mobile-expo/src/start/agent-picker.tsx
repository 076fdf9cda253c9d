import { describeError } from "@compa/client";
import { Availability, type DrivenAgent, DrivenService, type ListAgentsResponse } from "@compa/proto/driven";
import { useEvent, View } from "@tamagui/core";
import { type ReactNode, useCallback, useEffect, useState } from "react";
import { useApp, useOnline } from "../state/context.ts";
import { Button, TextButton } from "../ui/button.tsx";
import { type Fetched, useFetched, useReloadOnReturn } from "../ui/fetched.tsx";
import { Note, Problem } from "../ui/message.tsx";
import { Awaited, Options, Picker } from "./picker.tsx";

const NOT_READY: Partial<Record<Availability, string>> = {
  [Availability.INSTALLABLE]: "Can be installed from here",
  [Availability.INSTALLING]: "Being installed",
  [Availability.MISSING]: "Needs a step at the computer",
};

function describe({ availability, untested, builtIn }: DrivenAgent): string {
  const state = NOT_READY[availability];
  return [builtIn && "Built in", builtIn && state ? "Needs a model" : state, untested && "Untested"]
    .filter(Boolean)
    .join(" · ");
}

interface Agents {
  listed: Fetched<ListAgentsResponse>;
  /** The one that was chosen, or else the first. */
  agent?: DrivenAgent;
}

export function useAgents(chosen: string | undefined): Agents {
  const { link } = useApp();
  const listed = useFetched(useCallback(() => link.connection.call(DrivenService.method.listAgents, {}), [link]));
  useReloadOnReturn(listed);
  const agents = listed.value?.agents;
  return { listed, agent: agents?.find(({ name }) => name === chosen) ?? agents?.[0] };
}

function Installation({ agent, onEnded }: { agent: DrivenAgent; onEnded(): void }): ReactNode {
  const { link } = useApp();
  const online = useOnline();
  const [following, setFollowing] = useState(agent.availability === Availability.INSTALLING);
  const [progress, setProgress] = useState("");
  const [problem, setProblem] = useState<string>();
  const ended = useEvent(onEnded);
  useEffect(() => {
    if (!following) return;
    setProblem(undefined);
    setProgress("Starting the installation");
    const stream = link.connection.watch(DrivenService.method.installAgent, () => ({ agent: agent.name }), {
      message: (message) => setProgress(message.progress),
      ended,
      refused(error) {
        setProblem(describeError(error));
        setFollowing(false);
      },
    });
    return () => stream.close();
  }, [link, following, agent.name, ended]);
  if (following) {
    return (
      <View role="status" aria-label="Installation" gap="$xs">
        <Note strong icon="working" text={progress} lines={2} />
        <Note icon="info" text="Write your task meanwhile. The installation goes on if you leave." />
      </View>
    );
  }
  return (
    <>
      <Note icon="info" text={agent.nextStep} />
      <Problem text={problem} />
      {agent.availability === Availability.MISSING ? (
        <TextButton label="Look again" tone="neutral" alignSelf="flex-start" onPress={onEnded} />
      ) : (
        <Button label="Install" tone="primary" disabled={!online} onPress={() => setFollowing(true)} />
      )}
    </>
  );
}

export function AgentPicker({ listed, agent, onChoose }: Agents & { onChoose(name: string): void }): ReactNode {
  const options = listed.value?.agents.map((each) => ({
    id: each.name,
    name: each.label,
    description: describe(each),
  }));
  return (
    <>
      <Picker label="Agent" icon="sessions" value={agent?.label ?? "…"} needed={!agent && Boolean(listed.problem)}>
        {(fold) =>
          options ? (
            <Options
              label="Agent"
              options={options}
              chosen={agent?.name}
              onChoose={(name) => {
                onChoose(name);
                fold();
              }}
            />
          ) : (
            <Awaited fetched={listed} words="Looking for agents." />
          )
        }
      </Picker>
      {agent && agent.availability !== Availability.READY && (
        <View padding="$md" paddingTop="$xs" gap="$md">
          <Installation key={agent.name} agent={agent} onEnded={listed.reload} />
        </View>
      )}
    </>
  );
}
