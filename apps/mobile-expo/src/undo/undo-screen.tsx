import type { UndoResponse } from "@compa/proto/checkpoint";
import { useMedia, View } from "@tamagui/core";
import { type ReactNode, useState } from "react";
import { count } from "../card/summary.ts";
import type { ScreenProps } from "../navigation.ts";
import { TopBar, Troubles } from "../screens/chrome.tsx";
import { Button, TextButton } from "../ui/button.tsx";
import { Fill } from "../ui/layout.tsx";
import { CentredMessage, Message, Problem } from "../ui/message.tsx";
import { useCannot } from "../ui/scope.ts";
import { Scroll } from "../ui/scroll.tsx";
import { CheckpointList } from "./checkpoint-list.tsx";
import { Preview } from "./preview.tsx";

function Result({ result, onRedo, onClose }: { result: UndoResponse; onRedo(): void; onClose(): void }): ReactNode {
  const { undoId, filesChanged, filesKept, failures } = result;
  const failed = failures.length > 0;
  const kept = filesKept > 0 ? ` ${count(filesKept, "file")} with later edits left alone.` : "";
  return (
    <Fill justifyContent="center">
      <Scroll label="The result">
        <Message
          icon={failed ? "warning" : "check"}
          title={filesChanged === 0 ? "Nothing was changed" : failed ? "Partly undone" : "Undone"}
          advice={`${count(filesChanged, "file")} changed.${kept} Commits and pushes stay, and the agent has not been told.`}
        >
          <View gap="$md">
            <Problem text={failures.join("\n")} />
            <Button label="Done" tone="primary" onPress={onClose} />
            {undoId ? <Button label="Undo the undo" icon="undo" onPress={onRedo} /> : null}
          </View>
        </Message>
      </Scroll>
    </Fill>
  );
}

/** One checkpoint, from its preview to the result; and from there, the undo's own checkpoint. */
function Undoing({ first, onClose }: { first: string; onClose(): void }): ReactNode {
  const [{ id, result }, setStep] = useState<{ id: string; result?: UndoResponse }>({ id: first });
  const cannot = useCannot("undo");
  if (cannot) return <CentredMessage icon="eye" title="Not on this device" advice={cannot} />;
  if (result) return <Result result={result} onRedo={() => setStep({ id: result.undoId })} onClose={onClose} />;
  return <Preview key={id} id={id} onDone={(done) => setStep({ id, result: done })} />;
}

/** The route's `id` is a session, and its `item` the checkpoint to preview. */
export function UndoScreen({ route: { id = "", item }, navigation }: ScreenProps): ReactNode {
  const { wide } = useMedia();
  return (
    <Fill backgroundColor="$surface">
      <TopBar title="Undo" navigation={navigation}>
        {wide && <TextButton label="Back" icon="back" onPress={navigation.back} />}
      </TopBar>
      <Troubles />
      {item ? (
        <Undoing key={item} first={item} onClose={navigation.back} />
      ) : (
        <CheckpointList
          key={id}
          session={id}
          onOpen={(checkpoint) => navigation.open({ name: "undo", id, item: checkpoint })}
        />
      )}
    </Fill>
  );
}
