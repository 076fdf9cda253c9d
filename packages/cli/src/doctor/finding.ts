export interface Finding {
  check: string;
  /** A `problem` stops a phone or an agent; a `warning` may. */
  level: "ok" | "warning" | "problem";
  text: string;
}

function finding(level: Finding["level"]): (check: string, text: string) => Finding {
  return (check, text) => ({ check, level, text });
}

export const ok = finding("ok");
export const warning = finding("warning");
export const problem = finding("problem");
