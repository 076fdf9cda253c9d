import { Scope } from "@compa/proto/device";
import type { ReactNode } from "react";
import type { Navigation } from "../navigation.ts";
import { useEach } from "../state/context.ts";
import { Button } from "../ui/button.tsx";

/** A device that may start nothing still gets it, quietly: the form says why not. */
export function NewTask({ navigation }: { navigation: Navigation }): ReactNode {
  const may = useEach(({ view }) => view.device?.scope === Scope.DRIVE).includes(true);
  return (
    <Button
      label="New task"
      icon="plus"
      tone={may ? "primary" : "neutral"}
      onPress={() => navigation.open({ name: "start" })}
    />
  );
}
