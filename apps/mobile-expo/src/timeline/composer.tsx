import { isBusy } from "@compa/client";
import { Scope } from "@compa/proto/device";
import { View } from "@tamagui/core";
import type { ReactNode } from "react";
import { MessageBox } from "../composer/message-box.tsx";
import { useApp, useAppState, useSession } from "../state/context.ts";
import { emptyMessage } from "../state/message.ts";
import { Page } from "../ui/layout.tsx";
import { Reason, StateBar } from "./state-bar.tsx";
import { useControls } from "./use-controls.ts";

const SCOPE_LIMITS: Partial<Record<Scope, string>> = {
  [Scope.WATCH]: "This device was paired to watch only, so it cannot send messages or interrupt.",
  [Scope.ANSWER]: "This device can answer and interrupt, but not send messages. Settings says how to change that.",
};

/** The foot of a session: its state, and the ways to steer it. */
export function Composer({ id, onCard }: { id: string; onCard(id: string): void }): ReactNode {
  const { steering } = useApp();
  const session = useSession(id);
  const message = useAppState((state) => state.messages[id] ?? emptyMessage);
  const scope = useAppState(({ view }) => view.device?.scope ?? Scope.UNSPECIFIED);
  const commands = useControls(session).value?.commands ?? [];
  const obstacle = SCOPE_LIMITS[scope] ?? session?.cannotSend;
  return (
    <View borderTopWidth="$line" borderColor="$border">
      <Page paddingBottom="$lg" paddingTop={session ? "$none" : "$md"}>
        {session && <StateBar session={session} onCard={onCard} />}
        {obstacle ? <Reason text={obstacle} /> : null}
        {/* Words already typed stay in reach. */}
        {(!obstacle || message.text !== "") && (
          <MessageBox
            label="Message for the agent"
            placeholder={session && isBusy(session) ? "Queue a message" : "Reply"}
            message={message}
            extras={session?.driven && { workspace: session.workspace, commands }}
            blocked={Boolean(obstacle)}
            onEdit={(edit) => steering.edit(id, edit)}
            onSend={() => steering.send(id)}
          />
        )}
      </Page>
    </View>
  );
}
