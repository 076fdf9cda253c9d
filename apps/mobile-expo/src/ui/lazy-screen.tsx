import { type ComponentType, lazy, type ReactNode, Suspense } from "react";
import type { ScreenProps } from "../navigation.ts";
import { Button } from "./button.tsx";
import { Fill } from "./layout.tsx";
import { CentredMessage } from "./message.tsx";

function NotLoaded({ navigation }: ScreenProps): ReactNode {
  return (
    <CentredMessage
      level={1}
      icon="offline"
      title="This screen could not be loaded"
      advice="Check the link to the computer, then reload this page."
    >
      <Button label="Back" onPress={navigation.back} />
    </CentredMessage>
  );
}

/** A screen whose code a browser fetches when it is first opened. */
export function lazyScreen<Props extends ScreenProps = ScreenProps>(
  load: () => Promise<ComponentType<Props>>,
): ComponentType<Props> {
  const Loaded = lazy(async () => {
    const Screen = await load().catch((): ComponentType<Props> => NotLoaded);
    return { default: ({ props }: { props: Props }) => <Screen {...props} /> };
  });
  return (props) => (
    <Suspense fallback={<Fill aria-busy />}>
      <Loaded props={props} />
    </Suspense>
  );
}
