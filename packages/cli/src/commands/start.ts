import { INSTALLERS } from "@compa/bridge/installers";
import { refreshLauncher } from "@compa/bridge/launcher";
import type { Context } from "../context.ts";
import { readInbox } from "../feed.ts";
import { launchTarget } from "../installation.ts";
import { ensureBridge } from "../owner.ts";
import { errorText } from "../terminal/errors.ts";
import { showLive } from "../terminal/live.ts";
import { printOffer } from "../terminal/still-offer.ts";
import { connectHint, offerToConnect } from "./connect.ts";
import { printRequests } from "./inbox.ts";

/** Offers to connect each agent on this computer, and returns what the person should know about them. */
async function meetAgents(context: Context): Promise<string[]> {
  const present = INSTALLERS.filter((installer) => installer.isPresent());
  const notes = present.length > 0 ? [] : ['No agent was found. Try "compa demo".'];
  for (const installer of present) {
    try {
      if (!(await offerToConnect(context, installer))) notes.push(connectHint(installer));
      else {
        const { obstacles } = installer.inspect(context.home, process.cwd());
        notes.push(...(obstacles.length > 0 ? obstacles : [`${installer.agent.label} is connected.`]));
      }
    } catch (error) {
      notes.push(errorText(error));
    }
  }
  return notes;
}

/** `compa` with no command. */
export async function start(context: Context): Promise<void> {
  const client = await ensureBridge(context);
  // The bridge may have been started by a Node or a copy of the package that is gone now.
  await refreshLauncher(context.home, launchTarget(context.installation));
  const notes = await meetAgents(context);
  if (context.interactive) await showLive(client, { offer: {}, withInbox: true, notes, leave: "quit" });
  else {
    await printOffer(client, {}).catch((error: unknown) => console.error(errorText(error)));
    console.log(notes.join("\n"));
    printRequests((await readInbox(client)).pending);
  }
  console.log('The bridge runs in the background until "compa stop".');
}
