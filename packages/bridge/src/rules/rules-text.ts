// The text of a rules file: YAML, read strictly, and changed so that its comments stay.
import { homedir } from "node:os";
import { join } from "node:path";
import { DECISIONS, KINDS, type Rule } from "@compa/risk/rules";
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit, YAMLSeq } from "yaml";
import { idOf, ruleProblem } from "./rule.ts";

export const FIRST_TEXT = `# Code Compa's rules. A change holds as soon as you save it. Check one with: compa rules test "npm test"
# Deny beats ask, and ask beats allow. Put a pattern that starts with * in quotes.
#
#   - allow: npm test *        # allow, ask or deny
#   - deny: "*.pem"
#     kind: read               # shell (the default), edit, read, fetch or tool
#     workspace: ~/code/shop   # these three are optional
#     agent: claude-code
#     until: 2030-01-31 18:00

# Allow all that is rated low.
autopilot: off

rules:
`;

const FIELDS: string[] = [...DECISIONS, "kind", "agent", "workspace", "session", "until"];
const TIME = /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?$/;

export interface Contents {
  /** Those that can be read, even if others cannot. */
  rules: { rule: Rule; line: number }[];
  autopilot: boolean;
  /** The first. */
  problem?: { line: number; text: string };
}

class Fault extends Error {
  readonly node: unknown;

  constructor(node: unknown, text: string) {
    super(text);
    this.node = node;
  }
}

/** Every value is text, so that `allow: true` is about the command of that name. */
function parse(text: string, lineCounter?: LineCounter): Document {
  return parseDocument(text, { schema: "failsafe", lineCounter, prettyErrors: false });
}

/** Undefined for a list or the like. */
function textOf(node: unknown): string | undefined {
  if (node === null || node === undefined) return "";
  return isScalar(node) && !node.tag && !node.anchor ? String(node.value ?? "").trim() : undefined;
}

function timeIn(text: string): number {
  return TIME.test(text) ? Date.parse(text.length === 10 ? `${text}T00:00` : text.replace(" ", "T")) : Number.NaN;
}

function ruleIn(node: unknown): Rule {
  if (!isMap(node)) throw new Fault(node, 'Write a rule as "- allow: npm test *".');
  const fields = new Map<string, string>();
  for (const { key, value } of node.items) {
    const [name = "", text] = [textOf(key), textOf(value)];
    if (!FIELDS.includes(name)) throw new Fault(key, `A rule has no "${name.slice(0, 40)}". Use ${FIELDS.join(", ")}.`);
    if (!text) throw new Fault(key, `Give "${name}" one value. Put it in quotes if it starts with a sign such as *.`);
    fields.set(name, text);
  }
  const [decision, ...more] = DECISIONS.filter((each) => fields.has(each));
  if (!decision || more.length > 0) throw new Fault(node, 'Give each rule a "-", and one of allow, ask and deny.');
  const kind = KINDS.find((each) => each === (fields.get("kind")?.toLowerCase() ?? "shell"));
  if (!kind) throw new Fault(node.get("kind", true), `The kind is one of ${KINDS.join(", ")}.`);
  const [workspace, until] = [fields.get("workspace"), fields.get("until")];
  const rule = {
    decision,
    kind,
    pattern: fields.get(decision) ?? "",
    agent: fields.get("agent"),
    workspace: workspace && /^~([/\\]|$)/.test(workspace) ? join(homedir(), workspace.slice(1)) : workspace,
    session: fields.get("session"),
    until: until === undefined ? undefined : timeIn(until),
  };
  const problem = ruleProblem(rule);
  if (problem) throw new Fault(node, problem);
  return rule;
}

function switchIn(key: unknown, value: unknown): boolean {
  const text = textOf(value) ?? "";
  if (!/^(on|off|true|false|yes|no)$/i.test(text)) throw new Fault(key, 'Write "autopilot: on" or "autopilot: off".');
  return /^(on|true|yes)$/i.test(text);
}

/** Never throws. */
export function readRules(text: string): Contents {
  const contents: Contents = { rules: [], autopilot: false };
  const lines = new LineCounter();
  const lineAt = (offset = 0): number => Math.max(lines.linePos(offset).line, 1);
  const lineOf = (node: unknown): number => lineAt(isNode(node) ? node.range?.[0] : 0);
  const attempt = (work: () => void): void => {
    try {
      work();
    } catch (error) {
      const fault = error instanceof Fault ? error : new Fault(undefined, "The text is nested too deeply.");
      contents.problem ??= { line: lineOf(fault.node), text: fault.message };
    }
  };
  attempt(() => {
    const { contents: top, errors } = parse(text, lines);
    const [error] = errors;
    if (error) {
      const line = lineAt(Math.min(error.pos[0], text.trimEnd().length));
      contents.problem = { line, text: `${error.message}. Check the indenting, and put the pattern in quotes.` };
    }
    if (!isMap(top) && textOf(top) !== "") throw new Fault(top, 'Start with "rules:", and list the rules below it.');
    for (const { key, value } of isMap(top) ? top.items : []) {
      attempt(() => {
        if (textOf(key) === "autopilot") contents.autopilot = switchIn(key, value);
        else if (textOf(key) !== "rules") throw new Fault(key, 'Only "autopilot:" and "rules:" can start a line.');
        else if (!isSeq(value) && textOf(value) !== "") throw new Fault(value, 'Start each rule with "- ".');
        for (const item of isSeq(value) ? value.items : [])
          attempt(() => contents.rules.push({ rule: ruleIn(item), line: lineOf(item) }));
      });
    }
  });
  return contents;
}

export interface Change {
  autopilot?: boolean;
  add?: Rule[];
  drops?: (rule: Rule) => boolean;
}

function fieldsOf({ decision, pattern, kind, agent, workspace, session, until }: Rule) {
  const end = until === undefined ? undefined : new Date(until).toISOString();
  return { [decision]: pattern, kind: kind === "shell" ? undefined : kind, agent, workspace, session, until: end };
}

/** A comment above a rule may be about the ones after it too, so it stays. */
function dropFrom(list: YAMLSeq, drops: (rule: Rule) => boolean): void {
  let above: string[] = [];
  let spaced = false;
  list.items = list.items.filter((item) => {
    if (!isNode(item)) return true;
    if (item.commentBefore) above.push(item.commentBefore);
    spaced ||= item.spaceBefore === true;
    if (drops(ruleIn(item))) return false;
    [item.commentBefore, item.spaceBefore] = [above.join("\n"), spaced];
    [above, spaced] = [[], false];
    return true;
  });
  list.comment = [...above, list.comment].filter(Boolean).join("\n");
}

/** `text` must be free of problems. A rule that is already there keeps the later of its two ends. */
export function changeRules(text: string, { autopilot, add = [], drops = () => false }: Change): string {
  const document = parse(text);
  // Reading ignores a tag on a list or a map, but writing would obey it.
  visit(document, { Collection: (_, node) => void delete node.tag });
  if (!isMap(document.contents)) {
    const before = document.contents;
    document.contents = document.createNode({});
    document.contents.commentBefore = before?.commentBefore ?? before?.comment;
  }
  if (autopilot !== undefined) document.set("autopilot", autopilot ? "on" : "off");
  const found = document.get("rules", true);
  const list = isSeq(found) ? found : new YAMLSeq();
  if (isScalar(found)) list.commentBefore = found.commentBefore ?? found.comment;
  dropFrom(list, drops);
  if (list.items.length === 0) list.flow = false;
  const end = ({ until = Number.POSITIVE_INFINITY }: Rule): number => until;
  for (const rule of add) {
    const id = idOf(rule);
    const same = list.items.find((item) => idOf(ruleIn(item)) === id);
    if (!isMap(same)) list.add(document.createNode(fieldsOf(rule)));
    else if (rule.until === undefined) same.delete("until");
    else if (end(rule) > end(ruleIn(same))) same.set("until", fieldsOf(rule).until);
  }
  // An empty list would be written as `[]`, under which a person could not add a line.
  const nothing = document.createNode("");
  nothing.type = "PLAIN";
  if (list.items.length === 0)
    document.comment = [list.commentBefore, list.comment, document.comment].filter(Boolean).join("\n");
  document.set("rules", list.items.length > 0 ? list : nothing);
  return laidOutLike(text, document);
}

/** The library's own takes U+2028 for a line's end, which its parser does not, and so turns a comment into a value. */
function commentString(comment: string): string {
  return comment.replace(/[^\n]+/g, (line) => (line === " " ? "#" : `#${line}`));
}

/** The library keeps comments and quotes. Indenting, the space before a comment and line ends are kept here. */
function laidOutLike(text: string, document: Document): string {
  const indent = /^( *)- /m.exec(text)?.[1]?.length ?? 2;
  const plain = (line: string): string => line.trimEnd().replace(/(?<=\S)\s+#/, " #");
  const before = new Map(text.split(/\r?\n/).map((line) => [plain(line), line]));
  const layout = { lineWidth: 0, indent: Math.max(indent, 2), indentSeq: indent > 0, commentString };
  const lines = document.toString(layout).split(/\r?\n/);
  return lines
    .map((line) => (line && before.get(plain(line))) || line.trimEnd())
    .join(text.includes("\r\n") ? "\r\n" : "\n");
}
