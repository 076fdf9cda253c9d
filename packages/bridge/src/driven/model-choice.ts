// A session that was started on one model must not go on with another, which may be someone else's server, only
// because the bridge has restarted and no longer has the environment of the shell that started it.
import { maskSecrets } from "@compa/risk/mask";
import type { Drivable } from "./catalogue.ts";

/** A URL may carry a key before its host or after its path. */
function storable(value: string): string {
  return maskSecrets(value.replace(/^(\s*https?:\/\/)(?:[^/]*@)?([^?#]*).*/is, "$1$2"));
}

/** The variables that choose the agent's model, fit to be stored. Undefined if none is set. */
export function modelChoice({ driving }: Drivable, env: NodeJS.ProcessEnv = {}): Record<string, string> | undefined {
  const chosen = (driving.modelVariables ?? []).flatMap((name) => (env[name] ? [[name, storable(env[name])]] : []));
  return chosen.length > 0 ? Object.fromEntries(chosen) : undefined;
}

/** `env` with the stored choice in place of its own. */
export function withModelChoice(
  { driving }: Drivable,
  env: NodeJS.ProcessEnv,
  choice: Record<string, string> | undefined,
): NodeJS.ProcessEnv {
  if (!choice) return env;
  return { ...env, ...Object.fromEntries((driving.modelVariables ?? []).map((name) => [name, choice[name]])) };
}

/** An agent that takes its model from a variable offers no list to choose from, so a shell's choice goes there. */
export function withNamedModel(
  { driving }: Drivable,
  environment: NodeJS.ProcessEnv | undefined,
  model: string,
): { environment?: NodeJS.ProcessEnv; model?: string } {
  const [variable] = driving.modelVariables ?? [];
  if (!variable || !environment || !model) return { environment, model };
  return { environment: { ...environment, [variable]: model } };
}
