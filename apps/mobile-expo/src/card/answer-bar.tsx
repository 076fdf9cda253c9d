import { Scope } from "@compa/proto/device";
import type { Option, Request } from "@compa/proto/request";
import { View } from "@tamagui/core";
import { type ReactNode, useState } from "react";
import { isPending } from "../state/cards.ts";
import { useApp, useAppState } from "../state/context.ts";
import { emptyDraft } from "../state/store.ts";
import { Control, IconButton } from "../ui/button.tsx";
import { Caption } from "../ui/choice.tsx";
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

/** The rule that an option would make, which is on screen before the option can be chosen. */
function RuleCaption({ option }: { option: Option }): ReactNode {
  return (
    <Fill gap="$hair">
      <Body fontWeight="$medium">
        <Visible text={option.label} />
      </Body>
      <Body kind="small" muted>
        {"Adds the rule: "}
        <RuleWords text={option.detail} />
      </Body>
    </Fill>
  );
}

function OtherOption({ request, option }: { request: Request; option: Option }): ReactNode {
  const app = useApp();
  const disabled = !useCanSend(request)(option);
  const [tapped, setTapped] = useState(false);
  const send = (): void => void app.answer(request, option);
  const shared = { label: option.label, tone: "neutral", padding: "$md", marginTop: "$sm", disabled } as const;
  const caption = option.makesRule ? (
    <RuleCaption option={option} />
  ) : (
    <Caption label={option.label} description={option.detail} />
  );
  if (!takesHold(request, option)) {
    return (
      <Control {...shared} aria-description={option.detail} onPress={send}>
        {caption}
      </Control>
    );
  }
  return (
    <>
      <HoldControl
        {...shared}
        aria-description={`Press and hold. ${option.detail}`}
        onHeld={send}
        onTap={() => setTapped(true)}
      >
        {caption}
      </HoldControl>
      <HoldHint tapped={tapped} disabled={disabled} onConfirm={send} />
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
