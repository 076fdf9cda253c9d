import { Availability, type Controls, DrivenService } from "@compa/proto/driven";
import { useEvent, useMedia, View } from "@tamagui/core";
import { type ReactNode, useCallback, useEffect, useLayoutEffect, useRef, useState } from "react";
import { useStore } from "zustand";
import { MessageBox } from "../composer/message-box.tsx";
import type { Navigation, ScreenProps } from "../navigation.ts";
import { TopBar, Troubles } from "../screens/chrome.tsx";
import { linkWords } from "../screens/link-words.ts";
import { AppContext, useApp, useAppState, useComputers, useEach, useHub } from "../state/context.ts";
import { Switch } from "../ui/choice.tsx";
import { type Fetched, useFetched, useTask } from "../ui/fetched.tsx";
import { Icon } from "../ui/icon.tsx";
import { Fill, Page, Panel, Row } from "../ui/layout.tsx";
import { CentredMessage, Note, Problem } from "../ui/message.tsx";
import { useCannot } from "../ui/scope.ts";
import { Scroll } from "../ui/scroll.tsx";
import { AgentPicker, useAgents } from "./agent-picker.tsx";
import { type ControlKind, ControlPicker, optionsOf } from "./control-pickers.tsx";
import { Options, Picker } from "./picker.tsx";
import { choose, startTask, taskOf } from "./task.ts";
import { useWorkspaces, WorkspacePicker } from "./workspace-picker.tsx";

function ComputerPicker(): ReactNode {
  const hub = useHub();
  const app = useApp();
  const links = useEach(({ view }) => view.link);
  const options = useComputers().map((each, index) => {
    const link = links[index];
    return { id: each.id, name: hub.nameOf(each), description: link && linkWords(link) };
  });
  if (options.length < 2) return null;
  return (
    <Picker label="Computer" icon="computer" value={hub.nameOf(app)}>
      {() => (
        <Options
          label="Computer"
          options={options}
          chosen={app.id}
          onChoose={(id) => choose(taskOf(hub), "computer", id)}
        />
      )}
    </Picker>
  );
}

/** With no `agent`, nothing is asked: asking may have to start it. */
function useChoices(agent: string | undefined, workspace: string): Fetched<Controls | undefined> {
  const { link } = useApp();
  const fetched = useFetched(
    useCallback(async () => {
      if (!agent || !workspace) return undefined;
      return { agent, ...(await link.connection.call(DrivenService.method.getChoices, { agent, workspace })) };
    }, [link, agent, workspace]),
  );
  return { ...fetched, value: fetched.value?.agent === agent ? fetched.value?.controls : undefined };
}

function Form({ navigation }: { navigation: Navigation }): ReactNode {
  const app = useApp();
  const { wide } = useMedia();
  const store = taskOf(useHub());
  const task = useStore(store);
  const chosen = (name: string): string | undefined => task.choices[`${app.id} ${name}`];
  const remember = (name: string, value?: string): void => choose(store, `${app.id} ${name}`, value);
  const workspaces = useWorkspaces(chosen("workspace"));
  const agents = useAgents(chosen("agent"));
  const agent = agents.agent?.availability === Availability.READY ? agents.agent.name : undefined;
  const [opened, setOpened] = useState(false);
  /** By agent. A mode in which it approves actions itself is not remembered, but chosen anew for each task. */
  const [once, setOnce] = useState<Record<string, string | undefined>>({});
  const wanted = opened || task.text.startsWith("/") || chosen(`${agent} model`) || chosen(`${agent} mode`);
  const controls = useChoices(wanted ? agent : undefined, workspaces.folder);
  /** What is remembered, unless the agent no longer offers it. */
  const selected = (kind: ControlKind): { id?: string; approvesItself?: boolean } => {
    const id = once[`${agent} ${kind}`] ?? chosen(`${agent} ${kind}`);
    const options = optionsOf(controls.value, kind);
    if (!options) return { id };
    return options.find((each) => each.id === id) ?? options.find((each) => each.id === controls.value?.[kind]) ?? {};
  };
  const select = (kind: ControlKind, id: string): void => {
    const daring = optionsOf(controls.value, kind)?.some((each) => each.id === id && each.approvesItself);
    setOnce({ ...once, [`${agent} ${kind}`]: daring ? id : undefined });
    if (!daring) remember(`${agent} ${kind}`, id);
  };
  const plainFolder = workspaces.facts?.repository === false;
  const worktree = chosen("worktree") !== undefined && !plainFolder;
  const sending = useTask();
  const offline = useAppState(({ view }) => view.link.kind === "offline");
  const lacking =
    (offline && "Send it once the link is back.") ||
    (workspaces.listed.value && !workspaces.folder && "Choose a workspace first.") ||
    (agents.agent && !agent && "The agent is not ready yet.");
  const shown = useRef(false);
  useEffect(() => {
    shown.current = true;
    return () => {
      shown.current = false;
    };
  }, []);

  const send = useEvent(() =>
    sending.run(async () => {
      const [model, mode] = [selected("model"), selected("mode")];
      const settings = { workspace: workspaces.folder, agent, model: model.id, mode: mode.id, worktree };
      const id = await startTask(app, store, settings);
      choose(store, "computer", app.id);
      remember("workspace", workspaces.folder);
      remember("agent", agent);
      if (shown.current) navigation.replace({ name: "sessions", computer: app.id, id });
    }),
  );

  return (
    <Fill>
      <View flexGrow={wide ? 0 : 1} flexShrink={1} minHeight="$none">
        <Scroll label="Where and how it runs">
          <Page paddingVertical="$sm">
            <Panel padding="$xs" gap="$none">
              <ComputerPicker />
              <WorkspacePicker {...workspaces} onChoose={(folder) => remember("workspace", folder)} />
              <AgentPicker {...agents} onChoose={(name) => remember("agent", name)} />
              {agent &&
                workspaces.folder !== "" &&
                (["model", "mode"] as const).map((kind) => (
                  <ControlPicker
                    key={kind}
                    kind={kind}
                    controls={controls}
                    chosen={selected(kind)}
                    onOpen={() => setOpened(true)}
                    onChoose={(id) => select(kind, id)}
                  />
                ))}
              {workspaces.folder !== "" && (
                <Row paddingHorizontal="$md" paddingVertical="$sm" gap="$md">
                  <Icon name="branch" />
                  <Fill>
                    <Switch
                      label="Own worktree"
                      description={plainFolder ? "Needs a git repository." : "A new branch and folder."}
                      checked={worktree}
                      disabled={plainFolder}
                      onPress={() => remember("worktree", worktree ? undefined : "on")}
                    />
                  </Fill>
                </Row>
              )}
            </Panel>
          </Page>
        </Scroll>
      </View>
      <Page paddingTop="$sm" paddingBottom="$lg" gap="$sm">
        {sending.busy && <Note icon="working" text="Starting" />}
        {lacking && task.text ? <Note icon="info" text={`${lacking} What you write is kept.`} /> : null}
        <Problem text={sending.problem} />
        <MessageBox
          main
          label="Task"
          placeholder="Describe the task. @ adds a file."
          message={task}
          extras={{ workspace: workspaces.folder, commands: controls.value?.commands ?? [] }}
          blocked={sending.blocked || !agent || !workspaces.folder}
          onEdit={store.setState}
          onSend={send}
        />
      </Page>
    </Fill>
  );
}

function Allowed({ navigation }: { navigation: Navigation }): ReactNode {
  const cannot = useCannot("start tasks");
  if (!cannot) return <Form navigation={navigation} />;
  return (
    <>
      <Page>
        <ComputerPicker />
      </Page>
      <CentredMessage icon="eye" title="Not from this device" advice={cannot} />
    </>
  );
}

/** A new task. It fills its box. The route's `computer` and `workspace` take the place of those last used. */
export function StartForm({ route, navigation }: ScreenProps): ReactNode {
  const hub = useHub();
  const routed = useApp();
  const store = taskOf(hub);
  useLayoutEffect(() => {
    if (route.computer) choose(store, "computer", route.computer);
    if (route.workspace) choose(store, `${routed.id} workspace`, route.workspace);
  }, [store, routed, route.computer, route.workspace]);
  const last = useStore(store, ({ choices }) => choices.computer);
  const app = useComputers().find(({ id }) => id === last) ?? routed;
  return (
    <AppContext value={app}>
      <Fill backgroundColor="$background">
        <TopBar title="New task" navigation={navigation} />
        <Troubles />
        <Allowed key={app.id} navigation={navigation} />
      </Fill>
    </AppContext>
  );
}
