import { describeQuietHours, parseQuietHours } from "@compa/client/push-words";
import type { Subscription } from "@compa/proto/push";
import { type ReactNode, useState } from "react";
import { Section } from "../screens/section.tsx";
import { useApp } from "../state/context.ts";
import { Button } from "../ui/button.tsx";
import { Switch } from "../ui/choice.tsx";
import { Fill, Row } from "../ui/layout.tsx";
import { Body } from "../ui/text.tsx";
import type { Push } from "./push.ts";

const NIGHT = { start: 22 * 60, end: 7 * 60 };

export interface SubscribedProps {
  push: Push;
  subscription: Subscription;
  disabled: boolean;
}

export function QuietHoursSection({
  push,
  subscription: { quietHours, timeZone },
  disabled,
}: SubscribedProps): ReactNode {
  const app = useApp();
  const { TextBox } = app.host;
  const [typed, setTyped] = useState<string>();
  const wanted = typed === undefined ? undefined : parseQuietHours(typed);
  const save = (hours: typeof wanted): void => void push.setQuietHours(app, hours).then(() => setTyped(undefined));
  return (
    <Section title="Quiet hours">
      <Switch
        label="Hold pushes back"
        description={`Every day, by the time in ${timeZone}. Requests that still wait are pushed afterwards.`}
        checked={!!quietHours}
        disabled={disabled}
        onPress={() => save(quietHours ? undefined : NIGHT)}
      />
      {quietHours && (
        <Row gap="$md">
          <Fill>
            <TextBox
              label="From and until"
              placeholder="22:00-07:00"
              verbatim
              value={typed ?? describeQuietHours(quietHours)}
              onChange={setTyped}
            />
          </Fill>
          <Button label="Save" disabled={disabled || !wanted} onPress={() => save(wanted)} />
        </Row>
      )}
      {typed !== undefined && !wanted && (
        <Body kind="small" muted>
          Give two different times, such as 22:00-07:00.
        </Body>
      )}
    </Section>
  );
}
