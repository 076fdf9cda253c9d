export { answeredEffect, describeOutcome } from "./outcome.ts";
export { type TextRun, visibleRuns, visibleText } from "./visible-text.ts";
