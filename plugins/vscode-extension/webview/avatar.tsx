import type { ReactElement } from "react";
import type { Mood } from "../src/buddy/mood.ts";

export type Face = Mood | "thinking" | "watching" | "asleep";

const FACES: Record<Face, { colour: string; features: ReactElement }> = {
  watching: {
    colour: "text-calm",
    features: (
      <>
        <path d="M38 49v6M60 49v6" strokeWidth="6" />
        <path d="M42 64q3.5 4 7 0q3.5 4 7 0" />
      </>
    ),
  },
  hyped: {
    colour: "text-hyped",
    features: (
      <>
        <path d="M31 53l6-7 6 7M53 53l6-7 6 7" />
        <path d="M39 60h18q-1 10-9 10t-9-10z" fill="currentColor" />
      </>
    ),
  },
  chill: {
    colour: "text-calm",
    features: (
      <>
        <path d="M26 47h44M30 47v4q0 5 7 5t7-5v-4zM52 47v4q0 5 7 5t7-5v-4z" fill="currentColor" />
        <path d="M42 66q9 3 15-3" />
      </>
    ),
  },
  roasting: {
    colour: "text-angry",
    features: (
      <>
        <path d="M30 44l13 6M66 44l-13 6" />
        <path d="M36 54v2M60 54v2" strokeWidth="5" />
        <path d="M36 68l4-4 4 4 4-4 4 4 4-4 4 4" />
      </>
    ),
  },
  suspicious: {
    colour: "text-wary",
    features: (
      <>
        <path d="M30 51h13M53 45q6-5 13-1M43 67l12-2" />
        <path d="M40 53v2M63 51v4" strokeWidth="5" />
      </>
    ),
  },
  thinking: {
    colour: "text-calm",
    features: (
      <>
        <path d="M41 46v4M63 46v4" strokeWidth="6" />
        <path d="M40 65h.1M48 65h.1M56 65h.1" strokeWidth="4" />
      </>
    ),
  },
  asleep: {
    colour: "text-muted",
    features: <path d="M31 54q6 5 12 0M53 54q6 5 12 0M46 66h4" />,
  },
};

/** A little monitor with cat's ears, headphones and a text cursor for an antenna. Its mood tints it. */
export function Avatar({ face, className }: { face: Face; className: string }): ReactElement {
  const { colour, features } = FACES[face];
  return (
    <svg
      role="img"
      aria-label={`Buddy, ${face}`}
      viewBox="0 0 96 96"
      className={`size-20 shrink-0 ${colour} ${className}`}
      fill="none"
      stroke="currentColor"
      strokeWidth="3"
      strokeLinecap="round"
      strokeLinejoin="round"
    >
      <path d="M48 27V9M44 8h8" />
      <g fill="currentColor">
        <path d="M17 38l2-23 19 13zM79 38l-2-23-19 13z" />
        <rect x="5" y="47" width="10" height="19" rx="5" />
        <rect x="81" y="47" width="10" height="19" rx="5" />
        <path d="M28 91q0-9 7-9t7 9zM54 91q0-9 7-9t7 9z" />
        <rect x="14" y="28" width="68" height="55" rx="20" />
      </g>
      <rect x="20" y="35" width="56" height="42" rx="15" stroke="none" className="fill-screen" />
      <g className="text-on-screen">{features}</g>
    </svg>
  );
}
