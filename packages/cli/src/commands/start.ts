import type { Attachment, Installer } from "@compa/bridge/installers";
import { setAsideNotes } from "@compa/local/set-aside";
import type { Device } from "@compa/proto/device";
import { connectHint, findAgents, labelsOf, offerToConnect, untriedHint } from "../connecting.ts";
import type { Context } from "../context.ts";
import { readInbox } from "../feed.ts";
import { pointLauncher } from "../launcher.ts";
import { ensureBridge } from "../owner.ts";
import { offerService } from "../service/offer.ts";
import { errorText } from "../terminal/errors.ts";
import { showLive } from "../terminal/live.ts";
import { printOffer } from "../terminal/still-offer.ts";
import { printRequests } from "./inbox.ts";

/** Offers to connect the agents on this computer, and returns what the person should know about them. */
async function meetAgents(context: Context): Promise<string[]> {
  const { found, untried } = findAgents(context);
  const notes = new Set<string>();
  const inspect = (installer: Installer): Attachment => installer.inspect(context.home, process.cwd());
  const states = new Map<Installer, Attachment["state"]>();
  for (const installer of found) {
    try {
      states.set(installer, inspect(installer).state);
    } catch (error) {
      notes.add(errorText(error));
    }
  }
  // Someone who has connected one agent and left out another has made a choice, and is not asked at every start.
  const firstTime = [...states.values()].every((state) => state === "absent");
  const connected: Installer[] = [];
  const left: Installer[] = [];
  for (const [installer, state] of states) {
    try {
      const accepted = (firstTime || state === "outdated") && (await offerToConnect(context, installer, {}));
      // The live screen is about to cover what connecting printed, and has no room for it.
      if (accepted && installer.notes) notes.add('Run "compa connect" to read what to expect.');
      if (accepted || state === "connected") {
        const { obstacles } = inspect(installer);
        if (obstacles.length === 0) connected.push(installer);
        for (const obstacle of obstacles) notes.add(obstacle);
      } else left.push(installer);
    } catch (error) {
      notes.add(errorText(error));
    }
  }
  return [
    ...(found.length + untried.length === 0 ? ['No agent was found. Try "compa demo".'] : []),
    ...(connected.length > 0 ? [`${labelsOf(connected)} ${connected.length > 1 ? "are" : "is"} connected.`] : []),
    ...(left.length > 0 ? [connectHint(left)] : []),
    ...(firstTime && untried.length > 0 ? [untriedHint(untried)] : []),
    ...notes,
  ];
}

/** `compa` with no command. */
export async function start(context: Context): Promise<void> {
  const client = await ensureBridge(context);
  // The bridge may have been started by a Node or a copy of the package that is gone now.
  await pointLauncher(context);
  const notes = [...setAsideNotes(context.home), ...(await meetAgents(context)), ...(await offerService(context))];
  const setUpPush = async ({ id }: Device): Promise<string> =>
    (await import("./notify.ts"))
      .ntfy(context, undefined, { device: id })
      .then(() => 'A test push was sent. "compa notify" shows the topic.', errorText);
  if (context.interactive) await showLive(client, { offer: {}, withInbox: true, notes, leave: "quit", setUpPush });
  else {
    await printOffer(client, {}).catch((error: unknown) => console.error(errorText(error)));
    console.log(notes.join("\n"));
    printRequests((await readInbox(client)).pending);
  }
  console.log('The bridge runs in the background until "compa stop".');
}
