import { Scope } from "@compa/proto/device";
import type { Option, Request } from "@compa/proto/request";
import { View } from "@tamagui/core";
import { type ReactNode, useState } from "react";
import { isPending } from "../state/cards.ts";
import { useApp, useAppState } from "../state/context.ts";
import { emptyDraft } from "../state/store.ts";
import { Control, IconButton } from "../ui/button.tsx";
import { Fill, Page, Row } from "../ui/layout.tsx";
import { RuleWords } from "../ui/rule-words.tsx";
import { Body } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";
import { HoldControl, HoldHint } from "./hold.tsx";
import { MainButtons, takesHold, useCanSend, useWatchOnly } from "./main-buttons.tsx";
import { arrangeOptions } from "./summary.ts";

/** The foot of an open card. Whatever opens in it grows upwards, so the main buttons never move. */
export function AnswerBar({ request }: { request: Request }): ReactNode {
  const app = useApp();
  const draft = useAppState((state) => state.drafts[request.id] ?? emptyDraft);
  const [expanded, setExpanded] = useState(false);
  const open = !useWatchOnly() && isPending(request) && request.options.length > 0;
  const { yes, no, others } = arrangeOptions(request);
  const questions = request.action?.kind.case === "question" ? request.action.kind.value.items.length : 0;
  const replied = Object.values(draft.replies).filter(({ choices, text }) => choices.length > 0 || text.trim()).length;
  return (
    <View flexShrink={1} borderTopWidth="$line" borderColor="$border" backgroundColor="$surface">
      <Page flexShrink={1} paddingTop="$md" paddingBottom="$thumb" gap="$md">
        {open && expanded && <OtherOptions request={request} options={others} />}
        {open && (
          <Row alignItems="flex-end">
            <Fill alignSelf="center">
              {questions > 0 && yes ? (
                <Body kind="small" muted aria-live="polite">{`${replied} of ${questions} answered`}</Body>
              ) : (
                no && (
                  <app.host.TextBox
                    label="Note for the agent"
                    placeholder={`Note, sent with “${no.label}”`}
                    value={draft.note}
                    onChange={(note) => app.editDraft(request.id, { note })}
                  />
                )
              )}
            </Fill>
            {others.length > 0 && (
              <IconButton
                label="More options"
                icon={expanded ? "cross" : "more"}
                tone="neutral"
                aria-expanded={expanded}
                onPress={() => setExpanded(!expanded)}
              />
            )}
          </Row>
        )}
        {open &&
          [no, yes]
            .map(
              (option) =>
                option?.detail && (
                  <Body key={option.id} kind="caption" muted>
                    <Visible text={`${option.label}: ${option.detail}`} />
                  </Body>
                ),
            )
            .filter(Boolean)}
        <MainButtons request={request} incomplete={replied < questions} />
      </Page>
    </View>
  );
}

/** What an option grants is on it, so it is on screen before the option can be chosen. */
function OtherOption({ request, option }: { request: Request; option: Option }): ReactNode {
  const app = useApp();
  const disabled = !useCanSend(request)(option);
  const [tapped, setTapped] = useState(false);
  const send = (): void => void app.answer(request, option);
  const detail = `${option.makesRule ? "Adds the rule: " : ""}${option.detail}`;
  const held = takesHold(request, option);
  // The button lies behind its words, so that its name is the label alone and the detail is its description.
  const behind = {
    label: option.label,
    "aria-description": `${held ? "Press and hold. " : ""}${detail}`,
    tone: "neutral",
    position: "absolute",
    inset: 0,
    disabled,
  } as const;
  return (
    <>
      <View position="relative" marginTop="$sm" minHeight="$touch" flexShrink={0}>
        {held ? (
          <HoldControl {...behind} onHeld={send} onTap={() => setTapped(true)} />
        ) : (
          <Control {...behind} onPress={send} />
        )}
        <View aria-hidden position="relative" pointerEvents="none" padding="$md" gap="$hair">
          <Body fontWeight="$medium" muted={disabled}>
            <Visible text={option.label} />
          </Body>
          {detail ? (
            <Body kind="small" muted>
              {option.makesRule ? <RuleWords text={detail} /> : <Visible text={detail} />}
            </Body>
          ) : null}
        </View>
      </View>
      {held && <HoldHint tapped={tapped} disabled={disabled} onConfirm={send} />}
    </>
  );
}

function OtherOptions({ request, options }: { request: Request; options: readonly Option[] }): ReactNode {
  const app = useApp();
  const drives = useAppState(({ view }) => view.device?.scope === Scope.DRIVE);
  return (
    <View maxHeight="$options" flexShrink={1}>
      <app.host.List
        label="Other answers"
        items={options}
        keyOf={(option) => option.id}
        draw={(option) => <OtherOption request={request} option={option} />}
      />
      {!drives && options.some((option) => option.lasting) && (
        <Body kind="caption" muted paddingTop="$sm" flexShrink={0}>
          This device can give one-time answers only. Settings says how to change that.
        </Body>
      )}
    </View>
  );
}
