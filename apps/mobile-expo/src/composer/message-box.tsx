import { View } from "@tamagui/core";
import { type ReactNode, useId, useState } from "react";
import type { TextBoxProps } from "../host.ts";
import { useHost } from "../state/context.ts";
import type { Message } from "../state/message.ts";
import { IconButton } from "../ui/button.tsx";
import { Row } from "../ui/layout.tsx";
import { Note, Problem } from "../ui/message.tsx";
import { useDictation } from "./dictation.tsx";
import { Photos, useAttaching } from "./photos.tsx";
import { type Extras, Suggestions, useSuggestions } from "./suggestions.tsx";
import { caretAfter, complete, type OpenWord, openWord } from "./typing.ts";

/** About what fits beside the buttons on a phone. */
const SHORT_TEXT = 20;

interface MessageBoxProps {
  label: string;
  placeholder: string;
  message: Message;
  /** A photo or a dictated word comes later than the tap, so a change is made to the message as it is by then. */
  onEdit(edit: (message: Message) => Partial<Message>): void;
  blocked: boolean;
  onSend(): void;
  /** Without them it takes words only. */
  extras?: Extras;
  /** It is what the screen is for: it has the focus, and a line of its own from the start. */
  main?: boolean;
}

/** Where a prompt or a follow-up is written. */
export function MessageBox(props: MessageBoxProps): ReactNode {
  const { message, onEdit, extras, main } = props;
  const { text, photos } = message;
  const host = useHost();
  const id = useId();
  const [word, setWord] = useState<OpenWord>();
  const [moves, setMoves] = useState(0);
  const [caret, setCaret] = useState<TextBoxProps["caret"]>();
  const suggestions = useSuggestions(word, extras);
  const active = Math.min(moves, suggestions.length - 1);
  const dictation = useDictation(text, (heard) => onEdit(() => ({ text: heard })));
  const attaching = useAttaching(photos.length, (photo) => onEdit((now) => ({ photos: [...now.photos, photo] })));
  const ready = text.trim() !== "" && !props.blocked && !attaching.busy;

  const type = (typed: string): void => {
    dictation.stop();
    setWord(openWord(typed, caretAfter(text, typed)));
    setMoves(0);
    onEdit(() => ({ text: typed }));
  };
  const choose = (value: string): void => {
    if (!word) return;
    const done = complete(text, word, value);
    onEdit(({ files }) => ({ text: done.text, files: word.sign === "@" ? [...files, value] : files }));
    setWord(undefined);
    setCaret({ at: done.caret });
  };
  const send = (): void => {
    if (!ready) return;
    dictation.stop();
    setWord(undefined);
    props.onSend();
  };
  const onKey = (key: string, withCommand: boolean): boolean => {
    const chosen = suggestions[active];
    if (key === "Enter" && withCommand) send();
    else if (!chosen) return false;
    else if (key === "Enter" || key === "Tab") choose(chosen.value);
    else if (key === "ArrowDown") setMoves((active + 1) % suggestions.length);
    else if (key === "ArrowUp") setMoves((active || suggestions.length) - 1);
    else if (key === "Escape") setWord(undefined);
    else return false;
    return true;
  };

  const roomy = main || text.length > SHORT_TEXT || text.includes("\n");
  return (
    <View gap="$sm">
      {word && suggestions.length > 0 && (
        <Suggestions id={id} word={word} suggestions={suggestions} active={active} onChoose={choose} />
      )}
      {dictation.note}
      <Problem text={attaching.problem} />
      <Photos photos={photos} onChange={(left) => onEdit(() => ({ photos: left }))} />
      {attaching.busy && <Note icon="photo" text="Scaling the photo down" />}
      <Row flexWrap="wrap" columnGap="$xs">
        <View flexGrow={1} flexBasis={roomy ? "100%" : 0} minWidth="$none">
          <host.TextBox
            label={props.label}
            placeholder={props.placeholder}
            value={text}
            autoFocus={main}
            caret={caret}
            options={suggestions.length > 0 ? { listId: id, activeId: `${id}-${active}` } : undefined}
            onChange={type}
            onKey={onKey}
            onPastePhotos={extras && attaching.attach}
          />
        </View>
        {extras && (
          <IconButton
            label="Attach a photo"
            icon="photo"
            width="$step"
            disabled={attaching.busy}
            onPress={() => void attaching.attach(host.pickPhotos())}
          />
        )}
        <IconButton
          label={dictation.listening ? "Stop dictating" : "Dictate"}
          icon="microphone"
          width="$step"
          tone={dictation.listening ? "primary" : "quiet"}
          onPress={() => {
            dictation.toggle();
            if (!host.dictate) setCaret({ at: text.length });
          }}
        />
        <IconButton
          label="Send"
          icon="send"
          marginLeft="auto"
          tone={ready ? "primary" : "neutral"}
          disabled={!ready}
          onPress={send}
        />
      </Row>
    </View>
  );
}
