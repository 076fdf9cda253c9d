import { describeSessionState, sessionTitle } from "@compa/client";
import { View } from "@tamagui/core";
import { type KeyboardEvent, type ReactNode, useEffect, useState } from "react";
import { oneLine, projectName } from "../../card/summary.ts";
import { useFoundFiles } from "../../files/use-found-files.ts";
import { splitPath } from "../../files/workspace.tsx";
import { useHub } from "../../state/context.ts";
import { useListedSessions } from "../../state/use-listed-sessions.ts";
import { Icon } from "../../ui/icon.tsx";
import { Row } from "../../ui/layout.tsx";
import { useCannot } from "../../ui/scope.ts";
import { Body } from "../../ui/text.tsx";
import type { Bench } from "../bench.ts";
import type { Command } from "./commands.ts";
import { focusOn } from "./focus.ts";
import { Keys } from "./keys.tsx";
import { Sheet } from "./sheet.tsx";

const MOST_OF_A_KIND = 8;
const CHOSEN_ID = "palette-chosen";

interface Entry extends Command {
  id: string;
  detail?: string;
}

function useGroups({ workspace, navigation }: Bench, commands: readonly Command[], query: string): [string, Entry[]][] {
  const hub = useHub();
  const words = query.toLowerCase().split(/\s+/);
  const fits = ({ label, detail }: Entry): boolean =>
    words.every((word) => `${label} ${detail ?? ""}`.toLowerCase().includes(word));
  const open: Bench["navigation"]["open"] = (route) => {
    navigation.open(route);
    focusOn(route.name === "file" ? "#pane-centre" : "#pane-agent");
  };
  const sessions = useListedSessions().map(
    ({ id, app, session }): Entry => ({
      id,
      icon: "sessions",
      label: oneLine(sessionTitle(session)),
      detail: oneLine(
        [projectName(session), hub.computers.length > 1 && hub.nameOf(app), describeSessionState(session)]
          .filter(Boolean)
          .join(" · "),
      ),
      run: () => open({ name: "sessions", computer: app.id, id: session.id }),
    }),
  );
  const cannot = useCannot("open files");
  const files = useFoundFiles(cannot ? undefined : workspace, query || undefined).map((path): Entry => {
    const { name, folder } = splitPath(path);
    return {
      id: `file ${path}`,
      icon: "read",
      label: name,
      detail: folder,
      run: () => open({ name: "file", workspace, path }),
    };
  });
  const listed = commands
    .filter(({ run, unlisted }) => run && !unlisted)
    .map((command) => ({ ...command, id: command.label }));
  // Files come last, since they arrive late and must not move what is about to be chosen.
  const groups: [string, Entry[]][] = [
    ["Commands", listed.filter(fits)],
    ["Sessions", sessions.filter(fits).slice(0, MOST_OF_A_KIND)],
    ["Files", query ? files.slice(0, MOST_OF_A_KIND) : []],
  ];
  return groups.filter(([, entries]) => entries.length > 0);
}

function Option({
  entry,
  chosen,
  onPoint,
  onPress,
}: {
  entry: Entry;
  chosen: boolean;
  onPoint(): void;
  onPress(): void;
}): ReactNode {
  return (
    <Row
      role="option"
      id={chosen ? CHOSEN_ID : undefined}
      aria-selected={chosen}
      minHeight="$step"
      paddingHorizontal="$md"
      gap="$md"
      borderRadius="$sm"
      cursor="pointer"
      backgroundColor={chosen ? "$control" : "$surface"}
      onMouseMove={onPoint}
      onPress={onPress}
    >
      <Icon name={entry.icon} size="iconSmall" />
      <Body kind="small" fontWeight="$medium" numberOfLines={1}>{`${entry.label} `}</Body>
      <Body kind="caption" muted numberOfLines={1} flex={1} flexBasis={0}>
        {entry.detail}
      </Body>
      {entry.keys && <Keys keys={entry.keys} />}
    </Row>
  );
}

export function Palette({
  bench,
  commands,
  onClose,
}: {
  bench: Bench;
  commands: readonly Command[];
  onClose(): void;
}): ReactNode {
  const [typed, setTyped] = useState("");
  const [chosenId, choose] = useState<string>();
  const groups = useGroups(bench, commands, typed.trim());
  const entries = groups.flatMap(([, listed]) => listed);
  const chosen = entries.find(({ id }) => id === chosenId) ?? entries[0];
  const shownId = chosen?.id;
  useEffect(() => {
    if (shownId) document.getElementById(CHOSEN_ID)?.scrollIntoView({ block: "nearest" });
  }, [shownId]);
  const run = (entry: Entry): void => {
    onClose();
    entry.run?.();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    // Safari reports the Enter that ends a composition after its end, with this code.
    if (event.nativeEvent.isComposing || event.keyCode === 229 || !chosen) return;
    const step = event.key === "ArrowDown" ? 1 : event.key === "ArrowUp" ? -1 : 0;
    if (step) choose(entries.at((entries.indexOf(chosen) + step) % entries.length)?.id);
    else if (event.key === "Enter") run(chosen);
    else return;
    event.preventDefault();
  };
  return (
    <Sheet label="Command palette" onClose={onClose}>
      <input
        role="combobox"
        aria-label="Command, session or file"
        aria-expanded={entries.length > 0}
        aria-controls="palette-entries"
        aria-activedescendant={chosen && CHOSEN_ID}
        placeholder={bench.workspace ? "Type a command, a session or a file's name" : "Type a command or a session"}
        autoComplete="off"
        autoCapitalize="off"
        spellCheck={false}
        value={typed}
        onKeyDown={onKeyDown}
        onChange={({ target }) => {
          setTyped(target.value);
          choose(undefined);
        }}
      />
      <div
        id="palette-entries"
        role="listbox"
        aria-label="Matches"
        className="list"
        hidden={!chosen}
        style={{ maxHeight: "46vh" }}
      >
        {groups.map(([title, listed]) => (
          <View key={title} role="group" aria-label={title} padding="$sm">
            <Body aria-hidden kind="caption" muted fontWeight="$medium" paddingHorizontal="$md" paddingVertical="$xs">
              {title}
            </Body>
            {listed.map((entry) => (
              <Option
                key={entry.id}
                entry={entry}
                chosen={entry === chosen}
                onPoint={() => choose(entry.id)}
                onPress={() => run(entry)}
              />
            ))}
          </View>
        ))}
      </div>
      {!chosen && (
        <Body role="status" kind="small" muted padding="$xl">
          Nothing has that name. Try fewer letters.
        </Body>
      )}
    </Sheet>
  );
}
