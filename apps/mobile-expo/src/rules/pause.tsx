import { describeError, visibleText } from "@compa/client";
import { Scope } from "@compa/proto/device";
import { InboxService } from "@compa/proto/inbox";
import type { ReactNode } from "react";
import type { App } from "../state/app.ts";
import { useComputers, useEach } from "../state/context.ts";
import type { AppState } from "../state/store.ts";
import { Button, TextButton } from "../ui/button.tsx";
import { Icon } from "../ui/icon.tsx";
import { Fill, Row } from "../ui/layout.tsx";
import { Body } from "../ui/text.tsx";

const isPaused = ({ view }: AppState): boolean => view.inbox.paused;
// A pause holds every workspace, so it is not for a device that is limited to some.
const mayPause = ({ view: { device } }: AppState): boolean =>
  device?.workspaces.length === 0 && device.scope !== Scope.WATCH;
const canPause = (state: AppState): boolean => mayPause(state) && state.view.link.kind === "online";
const nameOf = (app: App): string => visibleText(app.store.getState().pairing.computer);

async function setPaused(app: App, paused: boolean): Promise<void> {
  try {
    await app.link.connection.call(InboxService.method.setPaused, { paused });
  } catch (error) {
    app.notify(`${nameOf(app)} was not ${paused ? "paused" : "resumed"}. ${describeError(error)}`);
  }
}

/** Pauses every computer in reach. It is there while one that this device may pause is running. */
export function PauseButton(): ReactNode {
  const computers = useComputers();
  const running = useEach((state) => mayPause(state) && !isPaused(state));
  const reachable = useEach((state) => canPause(state) && !isPaused(state));
  if (!running.includes(true)) return null;
  return (
    <TextButton
      label="Pause all"
      icon="pause"
      tone="neutral"
      aria-description="Holds every agent at its next action."
      flexShrink={0}
      disabled={!reachable.includes(true)}
      onPress={() => {
        for (const app of computers.filter((_, position) => reachable[position])) void setPaused(app, true);
      }}
    />
  );
}

/** Shown while any computer is paused. It names those that are not. */
export function PausedBanner(): ReactNode {
  const computers = useComputers();
  const paused = useEach(isPaused);
  const allowed = useEach((state) => mayPause(state) && isPaused(state));
  const reachable = useEach((state) => canPause(state) && isPaused(state));
  if (!paused.includes(true)) return null;
  const others = computers.filter((_, position) => !paused[position]).map(nameOf);
  return (
    <Row
      gap="$md"
      paddingVertical="$sm"
      paddingLeft="$lg"
      paddingRight="$md"
      backgroundColor="$accent"
      $wide={{ marginBottom: "$sm" }}
    >
      <Icon name="pause" size="iconLarge" colour="onAccent" />
      <Fill role="status" aria-label="Pause" aria-live="polite">
        <Body strong color="$onAccent">
          {others.length > 0 ? "Partly paused " : "Paused "}
        </Body>
        <Body kind="caption" color="$onAccent">
          {others.length > 0 ? `Not paused: ${others.join(", ")}.` : "Agents wait for you."}
        </Body>
      </Fill>
      {allowed.includes(true) && (
        <Button
          label="Resume"
          icon="play"
          disabled={!reachable.includes(true)}
          onPress={() => {
            for (const app of computers.filter((_, position) => reachable[position])) void setPaused(app, false);
          }}
        />
      )}
    </Row>
  );
}
