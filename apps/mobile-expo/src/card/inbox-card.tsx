import { visibleText } from "@compa/client";
import { Level, type Request } from "@compa/proto/request";
import { View } from "@tamagui/core";
import { type ReactNode, useMemo } from "react";
import { isPending } from "../state/cards.ts";
import { useAppState } from "../state/context.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Panel } from "../ui/layout.tsx";
import { Body, Heading } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";
import { Facts, Origin } from "./card-head.tsx";
import { CodeBlock, gutterFor } from "./code-block.tsx";
import { isCritical } from "./level.tsx";
import { MainButtons, useWatchOnly } from "./main-buttons.tsx";
import { spansOf } from "./marks.ts";
import { BriefRisk, HeldNote } from "./risk.tsx";
import { clip, factsOf, gist, notesOf, previewOf } from "./summary.ts";

/** A request in the phone's inbox. It has answer buttons only if all of it is shown. */
export function InboxCard({ request, rows, onOpen }: { request: Request; rows?: number; onOpen(): void }): ReactNode {
  const shifts = useAppState((state) => state.shifts);
  const watchOnly = useWatchOnly();
  const { lines, linesCut, whole } = useMemo(() => previewOf(request, rows), [request, rows]);
  const kind = request.action?.kind.case;
  const atDesk = request.options.length === 0;
  const prose = kind === "question" || kind === "plan" ? gist(request) : "";
  return (
    <Panel
      role="article"
      aria-label={visibleText(clip(request.title))}
      borderColor={isCritical(request.risk) ? "$danger" : "$border"}
    >
      <Origin request={request}>
        {(whole || atDesk) && <IconButton label="Open" icon="forward" margin="$-md" onPress={onOpen} />}
      </Origin>
      <View gap="$md" onPress={onOpen} accessible={false}>
        <View gap="$hair">
          <Heading level={2}>
            <Visible text={clip(request.title)} />
          </Heading>
          {[request.reason, prose === request.title ? "" : prose].filter(Boolean).map((text) => (
            <Body key={text} muted>
              <Visible text={clip(text)} />
            </Body>
          ))}
        </View>
        <Facts
          facts={factsOf(request).map((fact) => ({ ...fact, value: clip(fact.value) }))}
          notes={notesOf(request).map((note) => clip(note))}
        />
        {lines.length > 0 && (
          <CodeBlock
            lines={linesCut ? [...lines, { text: "⋯ there is more", change: "remark" }] : lines}
            gutter={gutterFor(lines, kind === "edit")}
            diff={kind === "edit"}
            spans={spansOf(request, Level.HIGH)}
          />
        )}
        <HeldNote request={request} />
        {request.risk && <BriefRisk request={request} risk={request.risk} />}
      </View>
      <View marginTop="$xs">
        {whole || atDesk || !isPending(request) ? (
          <MainButtons request={request} place={shifts} />
        ) : (
          <Button
            label={kind === "question" && !watchOnly ? "Open to answer" : "Open to review"}
            height="$answer"
            onPress={onOpen}
          />
        )}
      </View>
    </Panel>
  );
}
