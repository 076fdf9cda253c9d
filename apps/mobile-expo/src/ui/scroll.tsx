import type { ReactNode } from "react";
import { useHost } from "../state/context.ts";

/** For content of a bounded size. It takes no more room than it needs. */
export function Scroll({ label, children }: { label: string; children: ReactNode }): ReactNode {
  const { List } = useHost();
  return <List label={label} items={[children]} keyOf={() => label} draw={(content) => content} />;
}
