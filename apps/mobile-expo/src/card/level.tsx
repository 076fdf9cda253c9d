import { Level } from "@compa/proto/request";
import type { ReactNode } from "react";
import type { Colour } from "../../tamagui.config.ts";
import { Icon, type IconName } from "../ui/icon.tsx";
import { Row } from "../ui/layout.tsx";
import { Body } from "../ui/text.tsx";

interface Look {
  words: string;
  icon: IconName;
  colour: Colour;
  soft: Colour;
}

const CRITICAL: Look = { words: "Critical risk", icon: "octagon", colour: "critical", soft: "criticalSoft" };
const LOOKS: Partial<Record<Level, Look>> = {
  [Level.LOW]: { words: "Low risk", icon: "shield", colour: "low", soft: "lowSoft" },
  [Level.MEDIUM]: { words: "Medium risk", icon: "alert", colour: "warning", soft: "warningSoft" },
  [Level.HIGH]: { words: "High risk", icon: "warning", colour: "high", soft: "highSoft" },
};

/** A level that this app does not know counts as the worst. */
export function lookOf(level: Level): Look {
  return LOOKS[level] ?? CRITICAL;
}

export function isCritical(risk: { level: Level } | undefined): boolean {
  return risk !== undefined && lookOf(risk.level) === CRITICAL;
}

/** A level as colour, icon and word. `plain` leaves out the pill around it. */
export function LevelMark({ level, plain }: { level: Level; plain?: boolean }): ReactNode {
  const { words, icon, colour, soft } = lookOf(level);
  const solid = !plain && isCritical({ level });
  const ink = solid ? "onAccent" : colour;
  return (
    <Row
      gap="$xs"
      flexShrink={0}
      {...(!plain && {
        paddingVertical: "$xs",
        paddingLeft: "$sm",
        paddingRight: "$md",
        borderRadius: "$round",
        backgroundColor: solid ? "$danger" : `$${soft}`,
      })}
    >
      <Icon name={icon} size="iconSmall" colour={ink} />
      {/* The space keeps words apart for tools that match a name against the text on screen. */}
      <Body kind="caption" strong color={`$${ink}`}>{`${words} `}</Body>
    </Row>
  );
}
