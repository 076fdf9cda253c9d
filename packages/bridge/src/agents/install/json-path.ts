// Adds and removes values at a path of names, with the objects and lists that are there only to hold them.
import { getNodePath, type Node } from "jsonc-parser";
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
} from "./json-text.ts";
import type { Receipt } from "./receipt.ts";

export type JsonPath = readonly string[];

function expectType(text: string, node: Node | undefined, type: "object" | "array", path: JsonPath): Node | undefined {
  if (!node || node.type === type) return node;
  const name = path.length > 0 ? `"${path.join(".")}"` : "the settings";
  throw new JsonTextError(
    text,
    node.offset,
    `${name} must be ${type === "object" ? "an object in { }" : "a list in [ ]"}`,
  );
}

/** The value at a path. Throws if something on the way is not an object, or if it is not of `type`. */
export function nodeAt(text: string, path: JsonPath, type?: "object" | "array"): Node | undefined {
  const node = path.reduce(
    (outer, name, depth) => member(expectType(text, outer, "object", path.slice(0, depth)), name),
    parseJsonText(text, true),
  );
  return type ? expectType(text, node, type, path) : node;
}

export function items(node: Node | undefined): Node[] {
  return (node?.type === "array" && node.children) || [];
}

/** A text with no value, given an empty object. */
function seeded(blank: string): string {
  const newLine = lineEnding(blank);
  return `${blank}${/[^\r\n]$/.test(blank) ? newLine : ""}{}${newLine}`;
}

function pathOf(container: Node): string {
  return getNodePath(container).join(".");
}

function append(text: string, container: Node, name: string | undefined, value: unknown, receipt: Receipt): string {
  if (container.children?.length === 0) receipt.empty[pathOf(container)] = closingSpace(text, container);
  return appendItem(text, container, name, value);
}

/** Adds a value that is not there yet. */
export function addAt(text: string | null, path: JsonPath, value: unknown, receipt: Receipt): string {
  if (text === null || !nodeAt(text, [])) {
    receipt.blank = text;
    return addAt(seeded(text ?? ""), path, value, receipt);
  }
  const name = path.at(-1) ?? "";
  const outer = path.slice(0, -1);
  const container = nodeAt(text, outer, "object");
  if (container) return append(text, container, name, value, receipt);
  delete receipt.empty[outer.join(".")];
  return addAt(text, outer, { [name]: value }, receipt);
}

export function addToList(text: string | null, path: JsonPath, value: unknown, receipt: Receipt): string {
  const list = nodeAt(text ?? "", path, "array");
  if (text !== null && list) return append(text, list, undefined, value, receipt);
  delete receipt.empty[path.join(".")];
  return addAt(text, path, [value], receipt);
}

/** Removes a value with all that is there only to hold it. What was there before, or has a comment, stays. */
export function removeValue(text: string, value: Node, receipt: Receipt): string | null {
  const container = containerOf(value);
  const space = container && receipt.empty[pathOf(container)];
  const holdsOnlyIt = container?.parent && container.children?.length === 1 && !hasComment(text, container);
  if (holdsOnlyIt && space === undefined) return removeValue(text, container, receipt);
  const rest = removeItem(text, value, space);
  return receipt.blank !== undefined && rest === seeded(receipt.blank ?? "") ? receipt.blank : rest;
}
