import { lazy } from "@compa/serve/lazy";
import type { Checkpoints } from "../checkpoints/checkpoints.ts";
import type { Devices } from "../devices/index.ts";
import type { Attachments } from "../driven/attachments.ts";
import type { Drivers } from "../driven/drivers.ts";
import type { SessionLog } from "../sessions/session-log.ts";
import type { Sessions } from "../sessions/sessions.ts";
import type { WorktreeRecords } from "../worktrees/records.ts";
import type { Core } from "./core.ts";

interface Given extends Core {
  sessions: Sessions;
  sessionLog: SessionLog;
  devices: Devices;
  worktreeRecords: WorktreeRecords;
  originalOf(folder: string): string | undefined;
  sweeper: string;
  ownProgram?: () => string;
  checkpoints(): Promise<Checkpoints>;
  guardsCritical(): boolean;
}

export interface Work {
  /** Has a driven session's agent do what is due. */
  drive(session: string): void;
  attachments(): Promise<Attachments>;
}

/** Driven sessions, worktrees, review, files and terminals, each loaded when it is first needed. */
export function assembleWork(given: Given): Work {
  const { home, database, settings, api, log, now, signal, onStop } = given;
  const { sessions, sessionLog, devices, worktreeRecords, originalOf, sweeper, checkpoints, guardsCritical } = given;
  const reach = lazy(async () => {
    const { Reach } = await import("../workspace/reach.ts");
    return new Reach({ compaHome: home.dir, settings, database, sessionLog, originalOf });
  });
  const worktrees = lazy(async () => {
    const { Worktrees } = await import("../worktrees/worktrees.ts");
    const busyFolders = (): string[] => sessions.all().flatMap(({ busy, workspace }) => (busy ? workspace : []));
    const vacate = async (top: string): Promise<void> => {
      for (const session of sessions.all()) {
        if (!session.record.driven || worktreeRecords.around(session.workspace)?.top !== top) continue;
        await (await drivers()).of(session).stop("Its worktree was discarded.");
      }
    };
    const parts = { workFolder: home.work, records: worktreeRecords, settings, busyFolders, vacate };
    return new Worktrees({ ...parts, sweeper, now, signal });
  });
  api.addLazily("WorktreeService", async () => {
    (await import("../worktrees/worktree-service.ts")).serveWorktrees(api, await worktrees(), await reach());
  });
  api.addLazily("ReviewService", async () => {
    const { serveReview } = await import("../review/review-service.ts");
    const parts = { scratchFolder: home.review, worktrees: worktreeRecords, sessions, now, signal };
    serveReview(api, { ...parts, checkpoints: await checkpoints(), reach: await reach() });
  });
  api.addLazily("WorkspaceService", async () => {
    (await import("../workspace/workspace-service.ts")).serveWorkspaces(api, await reach());
  });
  api.addLazily("TerminalService", async () => {
    const { serveTerminals } = await import("../terminal/terminal-service.ts");
    onStop(serveTerminals(api, { devices, reach: await reach(), log, sweeper }));
  });
  const attachments = lazy(
    async () => new (await import("../driven/attachments.ts")).Attachments(home.work, await reach()),
  );
  const drivers = lazy(async (): Promise<Drivers> => {
    const { serveDriven } = await import("../driven/driven-service.ts");
    const parts = { home, log, now, sessions, sessionLog, worktrees, guardsCritical, signal };
    const loaded = serveDriven(api, {
      ...parts,
      sweeper,
      ownProgram: given.ownProgram,
      reach: await reach(),
      attachments: await attachments(),
    });
    onStop(() => loaded.stop());
    return loaded;
  });
  api.addLazily("DrivenService", async () => void (await drivers()));
  const drive = (id: string): void => {
    drivers()
      .then((loaded) => signal.aborted || loaded.of(sessions.get(id)).advance())
      .catch((error) => log.error("Could not drive a session", error));
  };
  return { drive, attachments };
}
