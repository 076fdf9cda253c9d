import type { Adapter, HookCall, HookReply } from "../agents/adapter.ts";
import { amendDriven } from "../sessions/driven-session.ts";
import type { Sessions } from "../sessions/sessions.ts";
import { type GateHost, passGate } from "./gate.ts";

/**
 * A hook of an agent that the bridge drives, or of one which that agent started. The session has all else over ACP, so
 * only the hook before a tool counts: it is what sees an action that the agent approves by itself.
 */
export async function gateDriven(
  host: GateHost & { sessions: Sessions },
  { agent, adapter, mark }: { agent: string; adapter: Adapter; mark: string },
  call: HookCall,
): Promise<HookReply | undefined> {
  const session = host.sessions.all().find(({ record }) => record.driven?.mark === mark);
  const approach = session && (await adapter.approach?.(call));
  if (!session || !approach) return undefined;
  const { driven } = session.record;
  const isItsOwn = session.record.agent === agent || !!driven?.command;
  if (isItsOwn && !driven?.gated) amendDriven(session, { gated: true });
  return (await passGate(host, call, session, approach)).reply;
}
