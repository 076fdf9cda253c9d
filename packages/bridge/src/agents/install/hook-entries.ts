// Our handlers in a settings file: {"hooks": {EVENT: [{"hooks": [HANDLER]}]}}, or flat: {"hooks": {EVENT: [HANDLER]}}.
import { isDeepStrictEqual } from "node:util";
import type { Node } from "jsonc-parser";
import type { Edit } from "./edit.ts";
import { addToList, items, nodeAt, removeValue } from "./json-path.ts";
import { hasComment, member, parseJsonText, plainValue, removeItem } from "./json-text.ts";
import { isHookCommand } from "./launcher.ts";
import type { Receipt } from "./receipt.ts";

export interface HookEntries {
  file: string;
  /** The name in our command, by which we also know what other releases and other homes wrote. */
  agent: string;
  /** One handler for each event. */
  handlers: Record<string, object>;
  /** Handlers stand directly in an event's list, without a group around them. */
  flat?: boolean;
  /** By event, the `matcher` of our group. */
  matchers?: Record<string, string>;
}

interface Found {
  event: string;
  group: Node;
  handler: Node;
}

function ourHandlers(text: string, { agent, flat }: HookEntries): Found[] {
  // An agent takes no hooks from a file with a comma too many.
  parseJsonText(text);
  return (nodeAt(text, ["hooks"], "object")?.children ?? []).flatMap(({ children: [name, groups] = [] }) =>
    items(groups).flatMap((group) =>
      (flat ? [group] : items(member(group, "hooks")))
        .filter((handler) => isHookCommand(String(member(handler, "command")?.value), agent))
        .map((handler) => ({ event: String(name?.value), group, handler })),
    ),
  );
}

function removeHandler(text: string, { group, handler }: Found, receipt: Receipt): string | null {
  const sharesGroup = group !== handler && (handler.parent?.children?.length !== 1 || hasComment(text, group));
  return sharesGroup ? removeItem(text, handler) : removeValue(text, group, receipt);
}

export function hookEntries(entries: HookEntries): Edit {
  const { file, agent, handlers, flat, matchers = {} } = entries;
  const key = `hooks of ${agent}`;

  function without(text: string | null, receipt: Receipt): string | null {
    const last = ourHandlers(text ?? "", entries).at(-1);
    return text && last ? without(removeHandler(text, last, receipt), receipt) : text;
  }

  return {
    file,

    state(text) {
      const found = ourHandlers(text, entries);
      if (found.length === 0) return "absent";
      const matching =
        flat || found.every(({ event, group }) => (member(group, "matcher")?.value || undefined) === matchers[event]);
      const present = Object.fromEntries(found.map(({ event, handler }) => [event, plainValue(handler)]));
      const exact = found.length === Object.keys(handlers).length && isDeepStrictEqual(present, handlers);
      return matching && exact ? "connected" : "outdated";
    },

    apply(original, receipt) {
      let text = without(original, receipt);
      for (const [event, handler] of Object.entries(handlers)) {
        text = addToList(
          text,
          ["hooks", event],
          flat ? handler : { matcher: matchers[event], hooks: [handler] },
          receipt,
        );
      }
      receipt.edits[key] = "";
      return text ?? "";
    },

    undo(text, receipt) {
      delete receipt.edits[key];
      // A file that we never touched need not parse.
      return text.includes("compa-hook") ? without(text, receipt) : text;
    },
  };
}
