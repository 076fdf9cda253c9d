import { View } from "@tamagui/core";
import { type ReactNode, useState } from "react";
import type { PictureProps } from "../host.ts";
import { useHost } from "../state/context.ts";
import { Note } from "./message.tsx";

/** A picture from its bytes, fitted into a box of that height; or of all the height that is left. */
export function Picture({ height, ...picture }: PictureProps & { height?: number }): ReactNode {
  const { Image } = useHost();
  const [broken, setBroken] = useState<Uint8Array>();
  if (broken === picture.bytes)
    return <Note icon="warning" text="This picture cannot be drawn. Open it at the desk." />;
  return (
    <View width="100%" minHeight="$none" {...(height ? { height } : { flex: 1, flexBasis: 0 })}>
      <Image {...picture} onError={() => setBroken(picture.bytes)} />
    </View>
  );
}
