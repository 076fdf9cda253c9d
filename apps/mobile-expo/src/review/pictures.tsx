import { type ChangedFile, ChangeKind, ReviewService } from "@compa/proto/review";
import { View } from "@tamagui/core";
import { type ReactNode, useCallback } from "react";
import { useApp } from "../state/context.ts";
import { TextButton } from "../ui/button.tsx";
import { useFetched } from "../ui/fetched.tsx";
import { Fill } from "../ui/layout.tsx";
import { Note, Problem } from "../ui/message.tsx";
import { Picture } from "../ui/picture.tsx";
import { Body } from "../ui/text.tsx";
import { pathText } from "./comments.ts";

interface PicturesProps {
  listing: string;
  file: ChangedFile;
}

function Side({ listing, file: { id, path }, old }: PicturesProps & { old: boolean }): ReactNode {
  const { link } = useApp();
  const load = useCallback(
    () => link.connection.call(ReviewService.method.readPicture, { listing, fileId: id, old }, "bulk"),
    [link, listing, id, old],
  );
  const { value, problem, reload } = useFetched(load);
  const when = old ? "Before" : "After";
  return (
    <Fill gap="$sm" padding="$md" borderRadius="$lg" backgroundColor={old ? "$removed" : "$added"}>
      <Body kind="caption" strong>
        {when}
      </Body>
      {value ? (
        <Picture bytes={value.data} mediaType={value.mediaType} label={`${when}: ${pathText(path)}`} />
      ) : problem ? (
        <View gap="$sm" alignItems="flex-start">
          <Problem text={problem} />
          <TextButton label="Try again" onPress={reload} />
        </View>
      ) : (
        <Note icon="clock" text="Loading the picture" />
      )}
    </Fill>
  );
}

export function Pictures({ split, ...picture }: PicturesProps & { split: boolean }): ReactNode {
  return (
    <Fill flexDirection={split ? "row" : "column"} gap="$md" padding="$md">
      {picture.file.kind !== ChangeKind.ADDED && <Side {...picture} old />}
      {picture.file.kind !== ChangeKind.DELETED && <Side {...picture} old={false} />}
    </Fill>
  );
}
