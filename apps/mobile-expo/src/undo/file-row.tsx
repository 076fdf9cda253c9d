import { visibleText } from "@compa/client";
import { FileChange, type UndoFile } from "@compa/proto/checkpoint";
import { View } from "@tamagui/core";
import type { ReactNode } from "react";
import { IconButton } from "../ui/button.tsx";
import { Chips } from "../ui/chips.tsx";
import { Caption, Choice } from "../ui/choice.tsx";
import { Icon } from "../ui/icon.tsx";
import { Row } from "../ui/layout.tsx";

const CHANGES: Record<FileChange, string> = {
  [FileChange.UNSPECIFIED]: "Changes",
  [FileChange.RECREATE]: "Comes back",
  [FileChange.REVERT]: "Goes back to what it was",
  [FileChange.MERGE]: "These edits go, and later ones stay",
  [FileChange.DELETE]: "Is deleted",
};

const RESOLUTIONS = [
  { value: false, label: "Keep as it is" },
  { value: true, label: "Restore it" },
];

interface FileRowProps {
  file: UndoFile;
  chosen: boolean | undefined;
  unfolded: boolean;
  onChoose(chosen: boolean): void;
  onFold(): void;
}

export function FileRow({ file, chosen, unfolded, onChoose, onFold }: FileRowProps): ReactNode {
  const path = visibleText(file.path).replaceAll("\n", "↵");
  const fold = file.hunks.length > 0 && (
    <IconButton
      label={`Changes to ${path}`}
      icon={unfolded ? "unfolded" : "forward"}
      aria-expanded={unfolded}
      onPress={onFold}
    />
  );
  if (!file.overlaps) {
    return (
      <Row paddingTop="$sm" paddingBottom={unfolded ? "$xs" : "$none"} gap="$xs">
        <Choice
          role="checkbox"
          label={path}
          description={[chosen ? CHANGES[file.change] : "Stays as it is", ...file.notes].join(" · ")}
          checked={chosen === true}
          quiet
          onPress={() => onChoose(!chosen)}
        />
        {fold}
      </Row>
    );
  }
  const loss = file.change === FileChange.DELETE ? "deletes the file" : "takes out the later edits too";
  return (
    <View
      role="group"
      aria-label={path}
      gap="$sm"
      marginTop="$sm"
      marginBottom="$xs"
      padding="$md"
      borderRadius="$lg"
      borderWidth="$line"
      borderColor="$warning"
    >
      <Row gap="$md">
        <Icon name="warning" colour="warning" />
        <Caption label={path} description={[`Later edits overlap. Restoring ${loss}`, ...file.notes].join(" · ")} />
        <View margin="$-md" marginLeft="$none">
          {fold}
        </View>
      </Row>
      <Chips label="Choose one" chips={RESOLUTIONS} chosen={chosen} onChoose={onChoose} />
    </View>
  );
}
