import type { Redirection } from "unbash";
import { type Arg, type Site, type State, type Stream, say } from "../call.ts";
import { empty, write } from "../files/change.ts";
import { read } from "../files/read.ts";
import { send } from "../programs/network.ts";
import { type Frame, siteOf } from "./frame.ts";
import { expand, expandWhole } from "./words.ts";

const MAX_LISTED = 64;

export interface Redirected {
  frame: Frame;
  /** Rates where the output goes, once what it holds is known, and gives what is left of it. */
  finish(output: Stream): Stream;
}

export function redirect(frame: Frame, state: State, nodes: readonly Redirection[]): Redirected {
  if (nodes.length === 0) return { frame, finish: (output) => output };
  let { input } = frame;
  const listed = [...frame.redirections];
  const outputs: { site: Site; file: Arg; operator: string }[] = [];
  const { assessment } = frame;
  const firstCommand = assessment.commands.length;
  for (const node of nodes) {
    const site = siteOf(frame, state, node);
    const { operator, descriptor } = node;
    const list = ({ text, known }: Arg): void => {
      const number = descriptor?.type === "FileDescriptor" ? descriptor.value : "";
      if (listed.length < MAX_LISTED) listed.push({ operator: `${number}${operator}`, target: text, resolved: known });
      else assessment.complete = false;
    };
    if (descriptor?.type === "FileDescriptorVariable") say(site, "medium", `Sets $${descriptor.name}`);
    if (node.type !== "Redirect") {
      const text = node.type === "HereDoc" ? node.body : node.target;
      input = { fed: true, content: text && expandWhole(frame, state, text, node.type === "HereDoc") };
      if (input.content) list(input.content);
      continue;
    }
    for (const file of node.target ? expand(frame, state, node.target) : []) {
      list(file);
      // /dev/stdout opens afresh, for writing, whatever the descriptor was opened on.
      const joinsInput = operator.startsWith("<")
        ? descriptor !== undefined || operator === "<&"
        : /^(0|[3-9])/.test(file.text) && operator === ">&";
      if (joinsInput) say(site, "medium", "Rearranges its inputs and outputs");
      if (operator.endsWith("&") && /^(\d+-?|-)$/.test(file.text)) continue;
      const [, host] = /^\/dev\/(?:tcp|udp)\/([^/]*)/.exec(file.text) ?? [];
      if (host !== undefined || operator.startsWith("<")) input = { fed: true };
      if (host !== undefined) assessment.seen.add("download");
      if (operator === "<" && host === undefined) read(site, file.text === "-" ? { ...file, text: "./-" } : file);
      else outputs.push({ site, file, operator });
    }
  }
  const finish = (output: Stream): Stream => {
    const fetched = assessment.commands
      .slice(firstCommand, firstCommand + 3)
      .some(({ words }) => /^(curl|wget)$/.test(words[0] ?? ""));
    const downloaded = assessment.seen.has("download") && (fetched || frame.input.fed === true);
    for (const { site, file, operator } of outputs) {
      const [, host] = /^\/dev\/(?:tcp|udp)\/([^/]*)/.exec(file.text) ?? [];
      if (host !== undefined) send(site, host);
      if (operator === ">" && output.content?.known && output.content.text === "") empty(site, file);
      const path = host === undefined && write(site, file, operator.endsWith(">>") ? "Adds to" : "Writes");
      if (path) assessment.written.set(path, { text: output.content?.text, downloaded });
    }
    const keepsOutput = listed.slice(frame.redirections.length).every(({ operator }) => /^(2>|<)/.test(operator));
    return keepsOutput ? output : {};
  };
  return { frame: { ...frame, input, redirections: listed }, finish };
}
