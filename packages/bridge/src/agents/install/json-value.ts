// One value in a settings file, or one item in a list there.
import { isDeepStrictEqual } from "node:util";
import type { Node } from "jsonc-parser";
import type { Edit } from "./edit.ts";
import { addAt, addToList, items, type JsonPath, nodeAt, removeValue } from "./json-path.ts";
import { JsonTextError, plainValue, replaceValue } from "./json-text.ts";

export interface JsonValue {
  file: string;
  path: JsonPath;
  value: unknown;
  /** Knows a value that only we would write, in any release. Without it, only what a receipt vouches for is undone. */
  isOurs?(value: unknown): boolean;
  /** Words that may be replaced, as true, false and null may. Anything else could be a secret, and is refused. */
  replaces?: string[];
}

export function jsonValue({ file, path, value, isOurs, replaces = [] }: JsonValue): Edit {
  const key = JSON.stringify(path);
  const isWanted = (node: Node): boolean => isDeepStrictEqual(plainValue(node), value);

  return {
    file,
    unmarked: !isOurs,

    state(text) {
      const node = nodeAt(text, path);
      if (node && isWanted(node)) return "connected";
      return node && isOurs?.(plainValue(node)) ? "outdated" : "absent";
    },

    apply(text, receipt) {
      const node = nodeAt(text ?? "", path);
      receipt.edits[key] = "";
      if (!text || !node) return addAt(text, path, value, receipt);
      if (isOurs?.(plainValue(node))) return addAt(removeValue(text, node, receipt), path, value, receipt);
      if (node.type !== "boolean" && node.type !== "null" && !replaces.includes(node.value)) {
        throw new JsonTextError(
          text,
          node.offset,
          `"${path.join(".")}" has a value of your own, which we do not replace`,
        );
      }
      receipt.edits[key] = text.slice(node.offset, node.offset + node.length);
      return replaceValue(text, node, JSON.stringify(value));
    },

    undo(text, receipt) {
      const earlier = receipt.edits[key];
      // A file that we never touched need not parse.
      if (earlier === undefined && !(isOurs && /compa/i.test(text))) return text;
      delete receipt.edits[key];
      const node = nodeAt(text, path);
      if (!node || !(isWanted(node) || isOurs?.(plainValue(node)))) return text;
      return earlier ? replaceValue(text, node, earlier) : removeValue(text, node, receipt);
    },
  };
}

/** An item that the person had listed already stays at disconnect. */
export function listItem({ file, path, value }: Pick<JsonValue, "file" | "path" | "value">): Edit {
  const key = JSON.stringify([...path, value]);
  const find = (text: string): Node | undefined =>
    items(nodeAt(text, path, "array")).findLast((item) => isDeepStrictEqual(plainValue(item), value));

  return {
    file,
    unmarked: true,
    state: (text) => (find(text) ? "connected" : "absent"),

    apply(text, receipt) {
      receipt.edits[key] = "";
      return addToList(text, path, value, receipt);
    },

    undo(text, receipt) {
      const item = key in receipt.edits && find(text);
      delete receipt.edits[key];
      return item ? removeValue(text, item, receipt) : text;
    },
  };
}
