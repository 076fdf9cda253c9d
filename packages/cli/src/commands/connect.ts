import { findInstaller, INSTALLERS, type Installer } from "@compa/bridge/installers";
import { refreshLauncher } from "@compa/bridge/launcher";
import { checkBridge } from "../bridge-control.ts";
import { type Context, EXIT } from "../context.ts";
import { launchTarget } from "../installation.ts";
import { confirm } from "../terminal/confirm.ts";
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

async function connectAgent({ home, installation }: Context, installer: Installer): Promise<void> {
  await refreshLauncher(home, launchTarget(installation));
  const { file, changed } = installer.connect(home);
  console.log(
    changed
      ? `Connected ${installer.agent.label} in ${file}. Restart it if it is running.`
      : `${installer.agent.label} is already connected.`,
  );
  for (const obstacle of installer.inspect(home, process.cwd()).obstacles) console.error(`Warning: ${obstacle}`);
}

/** Connects an agent that was not named, if the person says yes. Returns whether it is connected now. */
export async function offerToConnect(context: Context, installer: Installer): Promise<boolean> {
  const { state, file } = installer.inspect(context.home, process.cwd());
  if (state === "connected") return true;
  const change = state === "absent" ? "Add our hooks to" : "Update our hooks in";
  if (!context.interactive || !(await confirm(`Found ${installer.agent.label}. ${change} ${file}?`))) return false;
  await connectAgent(context, installer);
  return true;
}

export function connectHint({ agent: { label, name } }: Installer): string {
  return `${label} is not connected. Run "compa connect ${name}".`;
}

export async function connect(context: Context, names: string[]): Promise<void> {
  const installers = names.length > 0 ? names.map(findInstaller) : INSTALLERS.filter((known) => known.isPresent());
  if (installers.length === 0) {
    throw new Error(
      `No agent was found. Name one: ${INSTALLERS.map(({ agent: { name } }) => `"compa connect ${name}"`).join(", ")}.`,
    );
  }
  const succeeded = await forEachAgent(installers, async (installer) => {
    const isConnected = (): boolean => installer.inspect(context.home, process.cwd()).state === "connected";
    if (names.length > 0 || isConnected()) return connectAgent(context, installer);
    if (await offerToConnect(context, installer)) return;
    if (!context.interactive) throw new Error(`There is no terminal to ask on. ${connectHint(installer)}`);
  });
  if (succeeded && !(await checkBridge(context)))
    console.log('Next, run "compa" to start the bridge and pair a phone.');
}

export function disconnectAgents({ home }: Context, installers: readonly Installer[]): Promise<boolean> {
  return forEachAgent(installers, (installer) => {
    const { file, changed } = installer.disconnect(home);
    console.log(changed ? `Disconnected ${installer.agent.label} in ${file}.` : `${installer.agent.label} was not connected.`);
  });
}

export async function disconnect(context: Context, names: string[]): Promise<void> {
  await disconnectAgents(context, names.length > 0 ? names.map(findInstaller) : INSTALLERS);
}
