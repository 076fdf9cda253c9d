import type { Readable, Writable } from "node:stream";
import type { PluginLink } from "@compa/local/socket/plugin-link";
import { Conversations } from "./conversations.ts";
import { LinePipe, type LineReader } from "./line-pipe.ts";
import { fieldsOf } from "./message.ts";
import { Router, type Side } from "./router.ts";

/** What one side writes, and where it reads. */
interface Peer {
  output: Readable;
  input: Writable;
}

interface Parts extends Record<Side, Peer> {
  link: PluginLink;
  program: string;
  standingDown: boolean;
}

/** Joins an editor to an agent until either closes its output. */
export function startProxy({ editor, agent, link, program, standingDown }: Parts): Conversations {
  const conversations: Conversations = new Conversations(link, () => router, program, standingDown);
  const router = new Router((to, message) => pipes[to].add(message), conversations);
  const reader = (side: Side): LineReader => ({
    guards: () => router.guards(side),
    read: (line) => router.route(side, fieldsOf(JSON.parse(line))),
  });
  const pipes: Record<Side, LinePipe> = {
    agent: new LinePipe(editor.output, agent.input, reader("editor")),
    editor: new LinePipe(agent.output, editor.input, reader("agent")),
  };
  for (const event of ["end", "close"]) {
    agent.output.on(event, () => conversations.end());
    editor.output.on(event, () => {
      conversations.end();
      agent.input.end();
    });
  }
  return conversations;
}
