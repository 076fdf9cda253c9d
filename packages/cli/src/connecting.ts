// What `compa`, `compa connect` and `compa doctor` share about the agents on this computer.
import { INSTALLERS, type Installer } from "@compa/bridge/installers";
import { needsNodeOnPath } from "@compa/bridge/launcher";
import type { Context } from "./context.ts";
import { pointLauncher } from "./launcher.ts";
import { confirm } from "./terminal/confirm.ts";

export interface Consent {
  /** `--yes` was given. */
  yes?: boolean;
}

export { INSTALLERS, type Installer, needsNodeOnPath };

export function isTested({ agent }: Installer): boolean {
  return agent.testedWith !== undefined;
}

/** Those that are on this computer, less the untested ones that nobody has connected, which are `untried`. */
export function findAgents({ home }: Context): { found: Installer[]; untried: Installer[] } {
  const isUntried = (installer: Installer): boolean => {
    try {
      return !isTested(installer) && installer.inspect(home, process.cwd()).state === "absent";
    } catch {
      // Its settings are not our concern until it is named.
      return true;
    }
  };
  const present = INSTALLERS.filter((installer) => installer.isPresent());
  const untried = present.filter(isUntried);
  return { found: present.filter((installer) => !untried.includes(installer)), untried };
}

export function labelsOf(installers: readonly Installer[]): string {
  return installers.map(({ agent }) => agent.label).join(", ");
}

export function connectHint(installers: readonly Installer[]): string {
  const names = installers.map(({ agent }) => agent.name).join(" ");
  return `${labelsOf(installers)} ${installers.length > 1 ? "are" : "is"} not connected. Run "compa connect ${names}".`;
}

export function untriedHint(installers: readonly Installer[]): string {
  const names = installers.map(({ agent }) => agent.name).join(" ");
  return `Found but untested: ${labelsOf(installers)}. To try, run "compa connect ${names}".`;
}

async function agrees({ interactive }: Context, { yes }: Consent, question: string): Promise<boolean> {
  return yes === true || (interactive && (await confirm(question)));
}

async function offerSuggestions(context: Context, installer: Installer, consent: Consent): Promise<void> {
  for (const suggestion of installer.suggestions?.(context.home) ?? []) {
    console.log(`  ${suggestion.why}`);
    if (await agrees(context, consent, `  ${suggestion.question}`)) {
      suggestion.apply();
      console.log(consent.yes ? `  ${suggestion.question} Yes: done.` : "  Done.");
    } else if (!context.interactive) {
      console.log(`  ${suggestion.question} To say yes, run "compa connect ${installer.agent.name} --yes".`);
    }
  }
}

export async function connectAgent(context: Context, installer: Installer, consent: Consent): Promise<void> {
  const { home } = context;
  const { agent, notes = [] } = installer;
  await pointLauncher(context);
  const { file, changed } = installer.connect(home);
  console.log(
    changed
      ? `Connected ${agent.label} in ${file}. Restart it if it is running.`
      : `${agent.label} is already connected.`,
  );
  if (!isTested(installer)) console.log("  Untested: written from its documentation, and never run against it.");
  for (const note of notes) console.log(`  ${note}`);
  await offerSuggestions(context, installer, consent);
  for (const obstacle of installer.inspect(home, process.cwd()).obstacles) console.error(`Warning: ${obstacle}`);
}

/** Connects an agent that was not named, if the person says yes. Returns whether it did. */
export async function offerToConnect(context: Context, installer: Installer, consent: Consent): Promise<boolean> {
  const { state, file } = installer.inspect(context.home, process.cwd());
  const change = state === "absent" ? "Connect it in" : "Update its connection in";
  if (!(await agrees(context, consent, `Found ${installer.agent.label}. ${change} ${file}?`))) return false;
  await connectAgent(context, installer, consent);
  return true;
}
