import { describeSteps, PHASE_LABELS, phaseLabel } from "@compa/client/phase-words";
import type { Phase } from "@compa/proto/session";
import { View } from "@tamagui/core";
import type { ReactNode } from "react";
import { oneLine } from "../card/summary.ts";
import { Page, Row } from "../ui/layout.tsx";
import { Body } from "../ui/text.tsx";

const LABELS = [...PHASE_LABELS.values()];

/** Where a run is, for an agent that works in phases. */
export function PhaseBar({ phase }: { phase: Phase | undefined }): ReactNode {
  const current = LABELS.indexOf(phaseLabel(phase));
  if (current < 0) return null;
  const steps = describeSteps(phase);
  return (
    <View borderBottomWidth="$line" borderColor="$border">
      <Page role="status" aria-label={`Phase: ${LABELS[current]}`} paddingVertical="$sm" gap="$xs">
        <Row gap="$xs" alignItems="flex-start" aria-hidden>
          {LABELS.map((label, index) => (
            <View key={label} flex={1} flexBasis={0} minWidth="$none" gap="$xs">
              <View
                paddingTop="$xs"
                borderRadius="$round"
                backgroundColor={index === current ? "$accent" : index < current ? "$borderStrong" : "$control"}
              />
              <Body
                kind="caption"
                strong={index === current}
                color={index === current ? "$accentText" : "$muted"}
                numberOfLines={1}
              >
                {`${label} `}
              </Body>
            </View>
          ))}
        </Row>
        {steps ? (
          <Body kind="caption" muted numberOfLines={1}>
            {oneLine(steps)}
          </Body>
        ) : null}
      </Page>
    </View>
  );
}
