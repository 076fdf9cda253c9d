import { View } from "@tamagui/core";
import { type ReactNode, useState } from "react";
import { useHub } from "../state/context.ts";
import { Button } from "../ui/button.tsx";
import { CentredMessage, Warning } from "../ui/message.tsx";

export function LockScreen(): ReactNode {
  const { lock } = useHub();
  const [asking, setAsking] = useState(false);
  return (
    <CentredMessage
      level={1}
      icon="logo"
      title="Code Compa is locked"
      advice="Unlock it with your face, your fingerprint or the phone’s passcode."
    >
      <View gap="$md">
        <Button label="Unlock" tone="primary" onPress={() => void lock?.unlock()} />
        <Button label={asking ? "Cancel" : "I cannot unlock it"} tone="quiet" onPress={() => setAsking(!asking)} />
        {asking && (
          <>
            <Warning role="alert">
              Starting over deletes this app’s pairings and unsent messages, and turns the lock off. You then scan a new
              code at each computer.
            </Warning>
            <Button label="Unpair and start over" onPress={() => void lock?.startOver()} />
          </>
        )}
      </View>
    </CentredMessage>
  );
}
