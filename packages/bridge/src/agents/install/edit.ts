import type { Attachment } from "./installer.ts";
import type { Receipt } from "./receipt.ts";

/** One reversible change to one file. A text of null is no file. `apply` and `undo` update the file's receipt. */
export interface Edit {
  file: string;
  /** The person may have made this very change, so finding it does not show that we were connected. */
  unmarked?: boolean;
  state(text: string): Attachment["state"];
  /** Called only while the state is not `connected`. */
  apply(text: string | null, receipt: Receipt): string;
  /** Returns the text as it is if nothing of ours is in it. */
  undo(text: string, receipt: Receipt): string | null;
}
