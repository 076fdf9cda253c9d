import { findInstaller, INSTALLERS, type Installer } from "@compa/bridge/installers";
import { checkBridge } from "../bridge-control.ts";
import { type Consent, connectAgent, connectHint, findAgents, offerToConnect, untriedHint } from "../connecting.ts";
import { type Context, EXIT } from "../context.ts";
import { errorText } from "../terminal/errors.ts";

/** One agent's broken settings must not keep the others from their turn. Returns whether all went well. */
async function forEachAgent(
  installers: readonly Installer[],
  work: (installer: Installer) => unknown,
): Promise<boolean> {
  let succeeded = true;
  for (const installer of installers) {
    try {
      await work(installer);
    } catch (error) {
      console.error(errorText(error));
      process.exitCode = EXIT.error;
      succeeded = false;
    }
  }
  return succeeded;
}

async function connectFound(context: Context, consent: Consent): Promise<boolean> {
  const { found, untried } = findAgents(context);
  if (found.length === 0) {
    const names = INSTALLERS.map(({ agent }) => agent.name).join(", ");
    throw new Error(
      untried.length > 0 ? untriedHint(untried) : `No agent was found. Run "compa connect NAME" with one of: ${names}.`,
    );
  }
  const unasked: Installer[] = [];
  const succeeded = await forEachAgent(found, async (installer) => {
    if (installer.inspect(context.home, process.cwd()).state === "connected")
      await connectAgent(context, installer, consent);
    else if (!(await offerToConnect(context, installer, consent)) && !context.interactive) unasked.push(installer);
  });
  if (untried.length > 0) console.log(untriedHint(untried));
  if (unasked.length > 0) throw new Error(`There is no terminal to ask on. ${connectHint(unasked)}`);
  return succeeded;
}

export async function connect(context: Context, names: string[], consent: Consent): Promise<void> {
  const succeeded = await (names.length > 0
    ? forEachAgent(names.map(findInstaller), (installer) => connectAgent(context, installer, consent))
    : connectFound(context, consent));
  if (succeeded && !(await checkBridge(context)))
    console.log('Next, run "compa" to start the bridge and pair a phone.');
}

/** With no names, from every agent, and silently from those that were not connected. Returns whether all went well. */
export async function disconnectAgents({ home }: Context, names: string[]): Promise<boolean> {
  let any = false;
  const succeeded = await forEachAgent(names.length > 0 ? names.map(findInstaller) : INSTALLERS, (installer) => {
    const { file, changed } = installer.disconnect(home);
    any ||= changed;
    if (changed) console.log(`Disconnected ${installer.agent.label} in ${file}.`);
    else if (names.length > 0) console.log(`${installer.agent.label} was not connected.`);
  });
  if (succeeded && !any && names.length === 0) console.log("No agent was connected.");
  return succeeded;
}

export async function disconnect(context: Context, names: string[]): Promise<void> {
  await disconnectAgents(context, names);
}
