import { View } from "@tamagui/core";
import { type ReactNode, useState } from "react";
import { oneLine } from "../card/summary.ts";
import { useHost, useOnline } from "../state/context.ts";
import { Button, Control } from "../ui/button.tsx";
import { NotFetched } from "../ui/fetched.tsx";
import { Fill, Page } from "../ui/layout.tsx";
import { Note } from "../ui/message.tsx";
import { Picture } from "../ui/picture.tsx";
import type { ShownPicture } from "./item-props.ts";
import { usePicture } from "./use-picture.ts";

const TILE_HEIGHT = 220;

interface PictureProps extends ShownPicture {
  session: string;
}

/** Its height is the same before the picture has come, so that nothing below it moves. */
export function PictureTile({ session, id, title, onEnlarge }: PictureProps & { onEnlarge(): void }): ReactNode {
  const { value, problem } = usePicture(session, id);
  const awaited = useOnline() ? "Loading the picture" : "The picture appears once the link is back.";
  return (
    <Control
      label={`Enlarge the picture: ${oneLine(title)}`}
      tone="quiet"
      height={TILE_HEIGHT}
      maxWidth="$message"
      marginBottom="$sm"
      padding="$xs"
      flexDirection="column"
      justifyContent="center"
      borderWidth="$line"
      borderColor="$border"
      backgroundColor="$sunken"
      onPress={onEnlarge}
    >
      {value ? (
        <Picture bytes={value.data} mediaType={value.mediaType} label={oneLine(title)} />
      ) : (
        <View padding="$md">
          <Note icon={problem ? "warning" : "photo"} text={problem ?? awaited} />
        </View>
      )}
    </Control>
  );
}

/** Fills its box. */
export function EnlargedPicture({ session, id, title }: PictureProps): ReactNode {
  const fetched = usePicture(session, id);
  const { value } = fetched;
  const { page, Image } = useHost();
  const [actual, setActual] = useState(false);
  if (!value) return <NotFetched what="the picture" fetched={fetched} />;
  const picture = { bytes: value.data, mediaType: value.mediaType, label: oneLine(title) };
  return (
    <>
      {actual ? (
        <Fill role="region" aria-label="Picture" tabIndex={0} backgroundColor="$sunken" overflow="scroll">
          <View margin="auto" flexShrink={0} $platform-web={{ width: "max-content" }}>
            <Image {...picture} onError={() => setActual(false)} />
          </View>
        </Fill>
      ) : (
        <Fill backgroundColor="$sunken">
          <Picture {...picture} />
        </Fill>
      )}
      {page && (
        <Page paddingTop="$md" paddingBottom="$thumb">
          <Button label={actual ? "Fit to the screen" : "Actual size"} onPress={() => setActual(!actual)} />
        </Page>
      )}
    </>
  );
}
