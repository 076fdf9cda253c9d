import type { MessageInitShape } from "@bufbuild/protobuf";
import { shortHash } from "@compa/local/text/short-hash";
import { Availability, type ControlsSchema, DrivenService, type StartSessionRequest } from "@compa/proto/driven";
import { Code, ConnectError } from "@connectrpc/connect";
import { answerer, type Caller, refuseLimited } from "../server/access.ts";
import type { Api } from "../server/api.ts";
import { DRIVEN_ID } from "../sessions/driven-record.ts";
import { letGo } from "../sessions/driven-session.ts";
import { checkFollowUp } from "../sessions/follow-ups.ts";
import { whyNoFollowUp } from "../sessions/record.ts";
import type { Session } from "../sessions/session.ts";
import type { Sessions } from "../sessions/sessions.ts";
import type { Reach } from "../workspace/reach.ts";
import { DRIVABLE, type Drivable, drivable, examine, launchOf, requireReady } from "./catalogue.ts";
import { Choices } from "./choices.ts";
import type { Offered } from "./controls.ts";
import { wordsOf } from "./conversation.ts";
import { deskCommand, isOpenAtDesk } from "./desk.ts";
import type { Driver, DriverParts } from "./driver.ts";
import { Drivers } from "./drivers.ts";
import { agentEnvironment } from "./environment.ts";
import { Installs } from "./installs.ts";
import { withNamedModel } from "./model-choice.ts";
import { askingMode } from "./opening.ts";

const MAX_CHOICE_LENGTH = 300;
const AVAILABILITY = {
  ready: Availability.READY,
  installable: Availability.INSTALLABLE,
  missing: Availability.MISSING,
};

interface Parts extends Omit<DriverParts, "choices" | "makeRoom"> {
  sessions: Sessions;
  reach: Reach;
  signal: AbortSignal;
}

function toControls(
  { driving }: Drivable,
  { mode, model, commands }: Offered,
): MessageInitShape<typeof ControlsSchema> {
  const modes = mode.entries.map((entry) => ({ ...entry, approvesItself: driving.approvingModes.includes(entry.id) }));
  return { modes, models: model.entries, mode: mode.current, model: model.current, commands };
}

/** Either would let a device run a program of its choosing. Returns the environment, if one was given. */
function ownersOnly(caller: Caller, given: { command?: string; environment: Record<string, string> }) {
  const hasEnvironment = Object.keys(given.environment).length > 0;
  if (caller.kind !== "owner" && (given.command || hasEnvironment)) {
    throw new ConnectError(
      'Only "compa run" at the computer can name a command or an environment.',
      Code.PermissionDenied,
    );
  }
  return hasEnvironment ? given.environment : undefined;
}

function refuse(words: string): never {
  throw new ConnectError(words, Code.FailedPrecondition);
}

export function serveDriven(api: Api, parts: Parts): Drivers {
  const { sessions, sessionLog, reach, attachments } = parts;
  const [choices, installs] = [new Choices(parts), new Installs(parts)];
  const drivers = new Drivers({ ...parts, choices }, (session) => sessions.all().includes(session));

  function driverOf(id: string, caller: Caller): Driver {
    const session = sessions.get(id, caller);
    if (!session.record.driven) refuse("This session runs at the computer. Change or end it there.");
    return drivers.of(session);
  }

  async function start(input: StartSessionRequest, caller: Caller): Promise<string> {
    const { key, prompt: text, command, mode } = input;
    const given = ownersOnly(caller, input);
    checkFollowUp({ key, text }, input.photos.length > 0);
    if (mode.length + input.model.length > 2 * MAX_CHOICE_LENGTH) {
      throw new ConnectError("Name a mode and a model that the agent offers.", Code.InvalidArgument);
    }
    const by = answerer(caller);
    const id = DRIVEN_ID + shortHash(`${by.deviceId} ${key}`, 16);
    const agent = drivable(input.agent, command);
    const { environment, model } = withNamedModel(agent, given, input.model);
    const workspace = await reach.workspace(caller, input.workspace);
    const env = await agentEnvironment(environment);
    await Promise.all([requireReady(parts, agent, env), launchOf(parts, agent, env, workspace)]);
    const kept = await attachments.keep(caller, workspace, input);
    if (sessionLog.record(id)) return id;
    const session = sessions.open(agent, id, workspace);
    const chosen = { command: command || undefined, mode: mode || undefined, model: model || undefined };
    session.describe({ title: text });
    session.amend({ driven: { ...chosen, process: "ended", wantsWorktree: input.worktree } });
    const driver = drivers.of(session);
    driver.environment = environment;
    session.send({ key, text, by, attachments: kept });
    driver.start();
    return id;
  }

  /** "Continue here": makes an attached session that has ended a driven one, in the mode that it had. */
  async function takeUp(session: Session, caller: Caller, environment: NodeJS.ProcessEnv | undefined): Promise<void> {
    const { nativeId, workspace } = session;
    const agent = DRIVABLE.find(({ name, driving }) => name === session.record.agent && driving.desk);
    if (!agent) refuse("This agent's sessions cannot be taken up. Start a new one.");
    await launchOf(parts, agent, await agentEnvironment(environment), await reach.workspace(caller, workspace));
    const isInTerminal = await isOpenAtDesk(agent, nativeId);
    const { driven, parked, mode } = session.record;
    if (driven) return;
    // It may also be open in an editor, through the proxy.
    const isAttached = sessions.all().some(({ record }) => record.nativeId === nativeId && record.phase !== "gone");
    if (isInTerminal || isAttached)
      refuse("This session is still open at the computer. Close it there, and try again.");
    const kept = { ...parked, mode: parked && parked.modeName === mode ? parked.mode : mode };
    session.amend({ driven: { ...kept, process: "ended", begun: true }, parked: undefined, pid: undefined });
  }

  api.add(DrivenService, {
    async listAgents() {
      const env = await agentEnvironment();
      const described = DRIVABLE.map(async (agent) => {
        const found = await examine(parts, agent, env);
        const availability = installs.isRunning(agent) ? Availability.INSTALLING : AVAILABILITY[found.kind];
        const nextStep = found.kind === "ready" ? "" : found.nextStep;
        const { name, label, testedWith, driving } = agent;
        return { name, label, availability, nextStep, untested: !testedWith, builtIn: driving.builtIn };
      });
      return { agents: (await Promise.all(described)).sort((a, b) => a.availability - b.availability) };
    },
    async *installAgent(input, { caller, signal }) {
      refuseLimited(caller);
      const env = await agentEnvironment(ownersOnly(caller, input));
      for await (const progress of installs.follow(drivable(input.agent), env, signal)) yield { progress };
    },
    async getChoices({ agent: name, workspace, refresh }, { caller }) {
      const [agent, folder] = [drivable(name), await reach.workspace(caller, workspace)];
      const known = refresh ? undefined : await choices.remembered(agent);
      const offered = known ?? (await choices.probe(agent, folder).catch((error) => refuse(wordsOf(error))));
      const mode = { ...offered.mode, current: askingMode(agent, offered) ?? offered.mode.current };
      return { controls: toControls(agent, { ...offered, mode }) };
    },
    startSession: async (input, { caller }) => ({ session: await start(input, caller) }),
    async getControls({ session }, { caller }) {
      const driver = driverOf(session, caller);
      return { controls: toControls(driver.agent, await driver.offered()) };
    },
    setMode: ({ session, mode }, { caller }) =>
      driverOf(session, caller)
        .set("mode", mode)
        .then(() => ({})),
    setModel: ({ session, model }, { caller }) =>
      driverOf(session, caller)
        .set("model", model)
        .then(() => ({})),
    async stopSession({ session, force }, { caller }) {
      const words = `${force ? "Forced to stop" : "Stopped"} by ${answerer(caller).name}: the agent, and all that it started.`;
      await driverOf(session, caller).stop(words, force);
      return {};
    },
    async resumeSession(input, { caller }) {
      const environment = ownersOnly(caller, input);
      const session = sessions.get(input.session, caller);
      if (!session.record.driven) await takeUp(session, caller, environment);
      const refusal = whyNoFollowUp(session.record, session.liveness);
      if (refusal) refuse(refusal);
      const driver = drivers.of(session);
      driver.environment = environment ?? driver.environment;
      driver.start();
      return {};
    },
    async handOverSession({ session: id }, { caller }) {
      const session = sessions.get(id, caller);
      // A call that is repeated finds it handed over.
      const driver = session.record.parked ? drivers.of(session) : driverOf(id, caller);
      const command = deskCommand(driver.agent, session.record);
      if (session.record.driven) letGo(session, `To go on at the computer, run:\n${command}`);
      await driver.end();
      return { command };
    },
  });
  return drivers;
}
