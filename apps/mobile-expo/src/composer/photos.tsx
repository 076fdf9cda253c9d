// biome-ignore-all lint/suspicious/noArrayIndexKey: the same photo may be there twice.
import { base64Decode } from "@bufbuild/protobuf/wire";
import { View } from "@tamagui/core";
import { type ReactNode, useMemo, useState } from "react";
import { tokens } from "../../tamagui.config.ts";
import type { PickedPhoto } from "../host.ts";
import { MOST_PHOTOS } from "../state/message.ts";
import { IconButton } from "../ui/button.tsx";
import { Row } from "../ui/layout.tsx";
import { Picture } from "../ui/picture.tsx";

interface Attaching {
  busy: boolean;
  problem?: string;
  attach(picking: PickedPhoto[] | Promise<PickedPhoto[]>): Promise<void>;
}

/** `held` is how many the message has. */
export function useAttaching(held: number, onPhoto: (photo: string) => void): Attaching {
  const [state, setState] = useState<Omit<Attaching, "attach">>({ busy: false });
  const attach: Attaching["attach"] = async (picking) => {
    try {
      const picked = await picking;
      const room = Math.max(0, MOST_PHOTOS - held);
      setState({ busy: true });
      for (const read of picked.slice(0, room)) onPhoto(await read());
      const left = picked.length > room;
      setState({
        busy: false,
        problem: left ? `A message takes ${MOST_PHOTOS} photos. Send the rest in the next.` : "",
      });
    } catch {
      setState({ busy: false, problem: "That could not be read as a photo. Try a JPEG or a PNG." });
    }
  };
  return { ...state, attach };
}

function Thumbnail({ photo, name, onRemove }: { photo: string; name: string; onRemove(): void }): ReactNode {
  const bytes = useMemo(() => base64Decode(photo), [photo]);
  return (
    <View position="relative" width="$label" borderRadius="$md" overflow="hidden" backgroundColor="$control">
      <Picture bytes={bytes} mediaType="image/jpeg" label={name} height={tokens.size.label.val} />
      <IconButton
        label={`Remove ${name}`}
        icon="cross"
        tone="neutral"
        position="absolute"
        top="$hair"
        right="$hair"
        width="$gutter"
        minHeight="$gutter"
        borderRadius="$round"
        onPress={onRemove}
      />
    </View>
  );
}

export function Photos({ photos, onChange }: { photos: readonly string[]; onChange(left: string[]): void }): ReactNode {
  if (photos.length === 0) return null;
  return (
    <Row flexWrap="wrap">
      {photos.map((photo, position) => (
        <Thumbnail
          key={position}
          photo={photo}
          name={`photo ${position + 1}`}
          onRemove={() => onChange(photos.filter((_, other) => other !== position))}
        />
      ))}
    </Row>
  );
}
