import type { Edit } from "./edit.ts";

/** A file of ours holds these words, or a command that names our launcher. */
export const OWN_FILE_MARK = "Written by Code Compa, whose disconnect command removes it.";

function isOurs(text: string): boolean {
  return text.includes(OWN_FILE_MARK) || text.includes("/bin/compa-hook");
}

/** A whole file. One of that name that is not ours is never overwritten or deleted. */
export function ownFile(file: string, contents: () => string): Edit {
  return {
    file,

    state(text) {
      if (!isOurs(text)) return "absent";
      return text === contents() ? "connected" : "outdated";
    },

    apply(text) {
      if (text !== null && !isOurs(text)) throw new Error("this file is not ours, and we need its name; move it away");
      return contents();
    },

    undo: (text) => (isOurs(text) ? null : text),
  };
}

export function ownJsonFile(file: string, value: object): Edit {
  return ownFile(file, () => `${JSON.stringify(value, null, 2)}\n`);
}
