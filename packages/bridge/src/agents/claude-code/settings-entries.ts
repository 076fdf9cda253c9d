// Our entries in the text of a settings file: {"hooks": {EVENT: [{"hooks": [HANDLER]}]}}.
import { isDeepStrictEqual } from "node:util";
import { getNodePath, getNodeValue, type Node } from "jsonc-parser";
import {
  appendItem,
  closingSpace,
  containerOf,
  hasComment,
  JsonTextError,
  lineEnding,
  member,
  parseJsonText,
  removeItem,
} from "../json-text.ts";
import type { Edited, Receipt } from "../settings-file.ts";

export interface Entries {
  /** One handler for each event. */
  wanted: Record<string, object>;
  /** Also true of commands that other releases and other homes wrote. */
  isOurs(command: string): boolean;
}

interface Found {
  event: string;
  group: Node;
  handler: Node;
}

function expect(text: string, node: Node | undefined, type: "object" | "array", name: string): Node | undefined {
  if (!node || node.type === type) return node;
  const shape = type === "object" ? "an object in { }" : "a list in [ ]";
  throw new JsonTextError(text, node.offset, `${name} must be ${shape}`);
}

function parseSettings(text: string): { root: Node | undefined; hooks: Node | undefined } {
  const root = expect(text, parseJsonText(text), "object", "the settings");
  return { root, hooks: expect(text, member(root, "hooks"), "object", '"hooks"') };
}

function items(node: Node | undefined): Node[] {
  return (node?.type === "array" && node.children) || [];
}

function ourHandlers(text: string, { isOurs }: Entries): Found[] {
  const { hooks } = parseSettings(text);
  return (hooks?.children ?? []).flatMap(({ children: [name, groups] = [] }) =>
    items(groups).flatMap((group) =>
      items(member(group, "hooks"))
        .filter((handler) => isOurs(String(member(handler, "command")?.value)))
        .map((handler) => ({ event: String(name?.value), group, handler })),
    ),
  );
}

export function entriesState(text: string, entries: Entries): "connected" | "outdated" | "absent" {
  const found = ourHandlers(text, entries);
  if (found.length === 0) return "absent";
  const unfiltered = found.every(({ group }) => !member(group, "matcher")?.value);
  const handlers = Object.fromEntries(found.map(({ event, handler }) => [event, { ...getNodeValue(handler) }]));
  const exact = found.length === Object.keys(entries.wanted).length && isDeepStrictEqual(handlers, entries.wanted);
  return unfiltered && exact ? "connected" : "outdated";
}

/** A text with no value, given an empty object. */
function seeded(blank: string): string {
  const newLine = lineEnding(blank);
  return `${blank}${/[^\r\n]$/.test(blank) ? newLine : ""}{}${newLine}`;
}

function pathOf(container: Node): string {
  return getNodePath(container).join(".");
}

function addEntry(text: string, event: string, handler: object, receipt: Receipt): string {
  const { root, hooks } = parseSettings(text);
  const groups = expect(text, member(hooks, event), "array", `"hooks.${event}"`);
  const container = groups ?? hooks ?? root;
  if (!container) return addEntry(seeded(text), event, handler, receipt);
  if (container.children?.length === 0) receipt.empty[pathOf(container)] = closingSpace(text, container);
  const group = { hooks: [handler] };
  if (groups) return appendItem(text, groups, undefined, group);
  if (hooks) return appendItem(text, hooks, event, [group]);
  return appendItem(text, container, "hooks", { [event]: [group] });
}

/** The outermost value that is there only to hold this handler. One that was there before, or has a comment, stays. */
function wrapperOf(text: string, { group, handler }: Found, receipt: Receipt): Node {
  if (handler.parent?.children?.length !== 1 || hasComment(text, group)) return handler;
  const climb = (value: Node): Node => {
    const container = containerOf(value);
    if (!container?.parent || container.children?.length !== 1) return value;
    return pathOf(container) in receipt.empty || hasComment(text, container) ? value : climb(container);
  };
  return climb(group);
}

function removeEntry(text: string, found: Found, receipt: Receipt): string {
  const value = wrapperOf(text, found, receipt);
  const container = containerOf(value);
  return removeItem(text, value, container && receipt.empty[pathOf(container)]);
}

export function withoutEntries(original: string | null, entries: Entries, receipt: Receipt): Edited {
  if (original === null) return { text: null };
  let text = original;
  for (let last = ourHandlers(text, entries).at(-1); last; last = ourHandlers(text, entries).at(-1)) {
    text = removeEntry(text, last, receipt);
  }
  const wasBlank = text !== original && receipt.blank !== undefined && text === seeded(receipt.blank ?? "");
  return { text: wasBlank ? (receipt.blank ?? null) : text };
}

export function withEntries(original: string | null, entries: Entries, earlier: Receipt): Edited {
  if (entriesState(original ?? "", entries) === "connected") return { text: original };
  const { text: bare } = withoutEntries(original, entries, earlier);
  const receipt: Receipt = parseJsonText(bare ?? "") ? { empty: {} } : { empty: {}, blank: bare };
  const text = Object.entries(entries.wanted).reduce(
    (edited, [event, handler]) => addEntry(edited, event, handler, receipt),
    bare ?? "",
  );
  return { text, receipt };
}
