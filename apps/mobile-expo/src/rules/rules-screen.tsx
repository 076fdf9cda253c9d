import { type ListRulesResponse, RuleService } from "@compa/proto/rule";
import { View } from "@tamagui/core";
import { type ReactNode, useCallback, useState } from "react";
import type { Navigation } from "../navigation.ts";
import { TopBar, Troubles } from "../screens/chrome.tsx";
import { useApp, useAppState, useComputerName } from "../state/context.ts";
import { Button } from "../ui/button.tsx";
import { Switch } from "../ui/choice.tsx";
import { type Fetched, NotFetched, useFetched, useReloadOnReturn, useTask } from "../ui/fetched.tsx";
import { Fill, Page, Panel, Row } from "../ui/layout.tsx";
import { Problem } from "../ui/message.tsx";
import { useCannot } from "../ui/scope.ts";
import { Body, Heading } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";
import { AddRule } from "./add-rule.tsx";
import { type Known, useKnown } from "./choices.ts";
import { RuleRow } from "./rule-row.tsx";
import { TryCommand } from "./try-command.tsx";

function distinct<Entry extends { file: string; line: number }>(entries: Entry[]): Entry[] {
  return [...new Map(entries.map((entry) => [keyOf(entry), entry])).values()];
}

function keyOf({ file, line, id }: { file: string; line: number; id?: string }): string {
  return `${file} ${id ?? line}`;
}

/** The person's rules, and those of each known project's own file. */
function useRules(known: Known): Fetched<ListRulesResponse> {
  const { link } = useApp();
  const workspaces = JSON.stringify(known.workspaces);
  const load = useCallback(async (): Promise<ListRulesResponse> => {
    const list = (workspace: string): Promise<ListRulesResponse> =>
      link.connection.call(RuleService.method.listRules, { workspace });
    const paths: string[] = JSON.parse(workspaces);
    const [own, ...projects] = await Promise.all([list(""), ...paths.map(list)]);
    const all = [own, ...projects];
    const rules = distinct(all.flatMap((listed) => listed.rules)).sort((a, b) => b.decision - a.decision);
    return { ...own, rules, problems: distinct(all.flatMap((listed) => listed.problems)) };
  }, [link, workspaces]);
  // A lasting answer, from any device, makes a rule.
  const lastLasting = useAppState(({ view }) =>
    view.inbox.settled.find(({ options, status }) =>
      options.some(({ id, makesRule }) => makesRule && id === status?.answer?.optionId),
    ),
  );
  const fetched = useFetched(load, lastLasting);
  useReloadOnReturn(fetched);
  return fetched;
}

function Title({ children }: { children: string }): ReactNode {
  return (
    <Heading level={2} kind="caption" strong muted paddingHorizontal="$lg" paddingTop="$xl" paddingBottom="$sm">
      {children}
    </Heading>
  );
}

interface ListedProps {
  listed: ListRulesResponse;
  editable: boolean;
  onChanged(): void;
}

function Autopilot({ listed, editable, onChanged }: ListedProps): ReactNode {
  const { link } = useApp();
  const task = useTask();
  const limited = listed.limitedTo.length > 0;
  const toggle = (): void =>
    task.run(async () => {
      await link.connection.call(RuleService.method.setAutopilot, { on: !listed.autopilot });
      onChanged();
    });
  return (
    <Panel>
      <Switch
        label="Autopilot"
        description={
          limited
            ? "It holds for every project, so a device that is limited to some cannot change it."
            : "Allows all that is low risk, without asking: what only reads, inside the project."
        }
        checked={listed.autopilot}
        disabled={!editable || limited || task.blocked}
        onPress={toggle}
      />
      <Problem text={task.problem} />
    </Panel>
  );
}

function BrokenFiles({ listed, onChanged }: Omit<ListedProps, "editable">): ReactNode {
  if (listed.problems.length === 0) return null;
  const places = listed.problems.map(({ file, line, text }) => `${file}${line ? `, line ${line}` : ""}: ${text}`);
  return (
    <>
      <Problem
        text={["A rules file is broken, so no rule allows anything. Mend it at the computer.", ...places].join("\n\n")}
      />
      <Button label="Check again" onPress={onChanged} />
    </>
  );
}

function RuleList({
  fetched,
  listed,
  known,
  onAdd,
}: {
  fetched: Fetched<unknown>;
  listed: ListRulesResponse;
  known: Known;
  onAdd(): void;
}): ReactNode {
  const { List } = useApp().host;
  const cannot = useCannot("change or try rules");
  const computer = useComputerName();
  const editable = !cannot && !listed.problems.some(({ file }) => file === listed.file);
  const version = `${listed.autopilot} ${listed.problems.length} ${listed.rules.map(({ id }) => id)}`;
  const head = (
    <View gap="$md" paddingTop="$sm">
      {computer || cannot ? (
        <Body kind="small" muted paddingHorizontal="$lg">
          <Visible text={`${computer && `On ${computer}. `}${cannot}`} />
        </Body>
      ) : null}
      <Problem text={fetched.problem} />
      <BrokenFiles listed={listed} onChanged={fetched.reload} />
      <Autopilot listed={listed} editable={editable} onChanged={fetched.reload} />
    </View>
  );
  const foot = (
    <Body kind="caption" muted paddingHorizontal="$lg" paddingTop="$xs" userSelect="text">
      <Visible
        text={`Deny beats ask, and ask beats allow. No rule allows a critical action.${listed.file && ` You can also edit ${listed.file}.`}`}
      />
    </Body>
  );
  const rows = [
    { key: "head", row: head },
    { key: "title", row: <Title>Standing answers</Title> },
    ...listed.rules.map((rule) => ({
      key: keyOf(rule),
      row: <RuleRow rule={rule} editable={editable} onRemoved={fetched.reload} />,
    })),
    { key: "none", row: listed.rules.length === 0 && listed.problems.length === 0 && <NoRules /> },
    { key: "foot", row: foot },
    {
      key: "try",
      row: !cannot && (
        <View paddingBottom="$xl">
          <Title>Try a command</Title>
          <Panel>
            <TryCommand known={known} limitedTo={listed.limitedTo} version={version} />
          </Panel>
        </View>
      ),
    },
  ];
  return (
    <>
      <Fill>
        <List label="All rules" items={rows} keyOf={({ key }) => key} draw={({ row }) => <Page>{row}</Page>} />
      </Fill>
      {!cannot && (
        <Row borderTopWidth="$line" borderColor="$border" justifyContent="center" backgroundColor="$surface">
          <Page paddingTop="$md" paddingBottom="$thumb">
            <Button label="Add a rule" icon="plus" tone="primary" disabled={!editable} onPress={onAdd} />
          </Page>
        </Row>
      )}
    </>
  );
}

function NoRules(): ReactNode {
  return (
    <Panel gap="$xs" marginBottom="$sm">
      <Body strong>No rules yet</Body>
      <Body kind="small" muted>
        A rule answers for you. Add one here, or choose “Always allow” among a card’s options.
      </Body>
    </Panel>
  );
}

export function RulesScreen({ navigation }: { navigation: Navigation }): ReactNode {
  const known = useKnown();
  const fetched = useRules(known);
  const [adding, setAdding] = useState(false);
  const listed = fetched.value;
  const close = (): void => {
    setAdding(false);
    fetched.reload();
  };
  return (
    <Fill backgroundColor={adding ? "$surface" : "$background"}>
      <TopBar title={adding ? "New rule" : "Rules"} navigation={adding ? { ...navigation, back: close } : navigation} />
      <Troubles />
      {!listed && <NotFetched what="the rules" fetched={fetched} />}
      {listed && adding && <AddRule known={known} limitedTo={listed.limitedTo} onClose={close} />}
      {listed && !adding && <RuleList fetched={fetched} listed={listed} known={known} onAdd={() => setAdding(true)} />}
    </Fill>
  );
}
