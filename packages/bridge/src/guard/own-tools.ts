/** Agents put "mcp" and the server's name before a tool's, each with their own separators. */
const OUR_TOOL = /^(?:mcp[\W_]+)?(@?compa[\W_]+)?(ask_human|wait_for_answer|request_approval|notify)$/i;

/** Our own MCP tools put their own card on the phone, so holding a call of one would make two. */
export function isOurMcpTool(name: string, server?: string): boolean {
  const [, prefix, tool] = OUR_TOOL.exec(name) ?? [];
  if (!tool || server) return !!tool && server === "compa";
  // With no server named, only a tool that can do nothing but ask gets the benefit of the doubt.
  return !!prefix || tool === "ask_human" || tool === "wait_for_answer";
}
