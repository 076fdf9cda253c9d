import { visibleText } from "@compa/client";
import { Scope } from "@compa/proto/device";
import { Fragment, type ReactNode } from "react";
import type { Navigation } from "../navigation.ts";
import { useComputers, useEach, useHub } from "../state/context.ts";
import { ONE_COMPUTER_ONLY } from "../state/offers.ts";
import { Button } from "../ui/button.tsx";
import { Switch } from "../ui/choice.tsx";
import { Rule } from "../ui/layout.tsx";
import { Advice } from "../ui/message.tsx";
import { AWAY_MEANS, whyNotAway } from "./computer-settings.tsx";
import { routeWords } from "./link-words.ts";
import { LinkRow, Section } from "./section.tsx";

const LIMITS: Partial<Record<Scope, string>> = { [Scope.WATCH]: "Watch only", [Scope.ANSWER]: "Answers only" };

function AddComputer({ navigation }: { navigation: Navigation }): ReactNode {
  if (useHub().host.oneComputerAt) return <Advice text={ONE_COMPUTER_ONLY} kind="small" />;
  return <Button label="Add a computer" onPress={() => navigation.open({ name: "pair" })} />;
}

/** With one computer, all that there is to say about others. */
export function MoreComputers({ navigation }: { navigation: Navigation }): ReactNode {
  return (
    <Section title="More computers">
      <AddComputer navigation={navigation} />
    </Section>
  );
}

export function ComputerList({ navigation }: { navigation: Navigation }): ReactNode {
  const hub = useHub();
  const computers = useComputers();
  const facts = useEach(({ view }) => {
    const count = view.device?.workspaces.length;
    const workspaces = count && `${count} workspace${count > 1 ? "s" : ""}`;
    const away = view.link.kind === "online" && view.inbox.away && "Away";
    return [routeWords(view), view.device && LIMITS[view.device.scope], workspaces, away].filter(Boolean).join(" · ");
  });
  const away = useEach(({ view }) =>
    view.link.kind === "online" && !whyNotAway(view.device) ? view.inbox.away : undefined,
  );
  const settable = computers.filter((_, index) => away[index] !== undefined);
  const allAway = settable.length > 0 && !away.includes(false);
  const partly =
    settable.length < computers.length
      ? ` This device can set it on ${settable.length} of ${computers.length} now.`
      : "";
  return (
    <Section title="Computers">
      {computers.map((app, index) => (
        <Fragment key={app.id}>
          <LinkRow
            label={visibleText(hub.nameOf(app))}
            description={facts[index]}
            onPress={() => navigation.open({ name: "computer", computer: app.id })}
          />
          <Rule />
        </Fragment>
      ))}
      <Switch
        label="Away from all"
        description={AWAY_MEANS + partly}
        checked={allAway}
        disabled={settable.length === 0}
        onPress={() => {
          for (const app of settable) void app.setAway(!allAway);
        }}
      />
      <Rule />
      <AddComputer navigation={navigation} />
    </Section>
  );
}
