import type { ReactNode } from "react";
import { CentredMessage } from "../ui/message.tsx";
import { useCannot } from "../ui/scope.ts";

export function NothingOpen(): ReactNode {
  const cannot = useCannot("open files or changes");
  return (
    <CentredMessage
      icon={cannot ? "eye" : "changes"}
      title="Nothing is open"
      advice={cannot || "What the agent changes appears here. To read a file, choose it in the navigator."}
    />
  );
}
