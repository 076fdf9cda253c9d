// Every screen of the app in Chromium, from the change of address until its content is painted.
import { execFileSync } from "node:child_process";
import { type Browser, chromium, type Page } from "playwright-core";
import { sourceFile } from "./repository.ts";
import type { Scene } from "./scene.ts";
import type { Run, Table } from "./timing.ts";

const PHONE = { width: 390, height: 844 };
const DESK = { width: 1440, height: 900 };
const path = sourceFile(0);

/** Runs in the page: resolves with the time at which every pattern has been in its text for a frame. */
const PAINTED = `async (patterns) => {
  const frame = () => new Promise(requestAnimationFrame);
  const end = performance.now() + 30000;
  while (!patterns.every((pattern) => new RegExp(pattern).test(document.body?.textContent))) {
    if (performance.now() > end) throw new Error("Only this was painted: " + document.body.innerText.slice(0, 600));
    await frame();
  }
  await frame();
  return performance.now();
}`;

/** Runs in the page: goes to an address as the app's own links do. */
const OPEN = `async (address, patterns) => {
  const start = performance.now();
  history.pushState(null, "", address);
  dispatchEvent(new Event("popstate"));
  return (await (${PAINTED})(patterns)) - start;
}`;

let browser: Browser | undefined;
const pages = new Map<Scene, Page>();

function open(page: Page, query: Record<string, string>, patterns: RegExp[]): Promise<number> {
  const given = [`?${new URLSearchParams(query)}`, patterns.map(({ source }) => source)];
  return page.evaluate(`(${OPEN})(...${JSON.stringify(given)})`);
}

/** The scene's paired page, on a screen that holds nothing of any other. */
async function pageOf(scene: Scene, viewport = PHONE): Promise<Page> {
  const executablePath = browser ? "" : execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  browser ??= await chromium.launch({ executablePath, args: ["--disable-gpu"], env: { ...scene.rig.env } });
  const page = pages.get(scene) ?? (await browser.newPage({ viewport }));
  if (!pages.has(scene)) {
    pages.set(scene, page);
    const { url, offerId } = await scene.owner.devices.createOffer({ thisComputer: true });
    const [{ device }] = await Promise.all([scene.owner.devices.awaitPairing({ offerId }), page.goto(url)]);
    await scene.owner.devices.grantTerminal({ id: device?.id, granted: true });
    await page.getByText("left-pad").first().waitFor();
  }
  await open(page, { screen: "pair" }, [/Cancel/]);
  await page.setViewportSize(viewport);
  return page;
}

export async function closeBrowser(): Promise<void> {
  await browser?.close();
  browser = undefined;
  pages.clear();
}

type Query = (scene: Scene) => Record<string, string> | Promise<Record<string, string>>;

function screen(name: string, patterns: RegExp[], query: Query = () => ({}), viewport = PHONE): Run {
  return async (scene, time) => {
    const [page, parts] = [await pageOf(scene, viewport), await query(scene)];
    await time(
      () => open(page, { screen: name, ...parts }, patterns),
      (ms) => ms,
    );
    await pageOf(scene);
  };
}

/** From typing into a screen's box, which includes the wait for a further key. */
function typing(name: string, box: string, text: string, pattern: RegExp, query: Query = () => ({})): Run {
  return async (scene, time) => {
    const page = await pageOf(scene);
    await open(page, { screen: name, ...(await query(scene)) }, []);
    const field = page.getByRole("textbox", { name: box, exact: true });
    await field.fill("");
    await time(() => field.fill(text).then(() => page.evaluate(`(${PAINTED})(${JSON.stringify([pattern.source])})`)));
  };
}

const session: Query = ({ claude }) => ({ session: claude.id });
const workspace: Query = (scene) => ({ workspace: scene.workspace });
const file: Query = (scene) => ({ workspace: scene.workspace, path });
const diff: Query = ({ claude }) => ({ session: claude.id, path });
const CARD = /left-pad@\d/;

export const SCREEN_RUNS: Table = {
  "inbox, with the page's load": async (scene, time) => {
    const page = await pageOf(scene);
    const load = async (): Promise<number> => {
      await page.goto(new URL("/", page.url()).href, { waitUntil: "commit" });
      return page.evaluate(`(${PAINTED})(${JSON.stringify([CARD.source])})`);
    };
    await time(load, (ms) => ms);
  },
  inbox: screen("inbox", [CARD]),
  "inbox, a card": screen("inbox", [CARD, /Deny/], ({ phone }) => ({ request: phone.view.inbox.pending[0]?.id ?? "" })),
  "inbox, in the workbench": screen("inbox", [CARD], undefined, DESK),
  sessions: screen("sessions", [/Mend the prices/]),
  "sessions, a timeline": screen("sessions", [/make step-|rate is now/], session),
  "sessions, in the workbench": screen("sessions", [/make step-|rate is now/, /Task \d/], session, DESK),
  search: typing("search", "Search for", "prices of", /prices of step/),
  decisions: screen("decisions", [/Allowed by/]),
  settings: screen("settings", [/Away/]),
  computer: screen("computer", [/Away/]),
  notifications: screen("notifications", [/ntfy/]),
  move: screen("move", [/pairing link|compa remote/]),
  pair: async (scene, time) => {
    const page = await pageOf(scene);
    await open(page, { screen: "settings" }, [/Away/]);
    await time(
      () => open(page, { screen: "pair" }, [/Cancel/]),
      (ms) => ms,
    );
  },
  rules: screen("rules", [/npm run task\d/]),
  undo: screen("undo", [/files? changed/], session),
  start: screen("start", [/Gemini CLI|Codra/]),
  review: screen("review", [/file0\.ts/], session),
  diff: screen("diff", [/export const edit/], diff),
  "diff, in the workbench": screen("diff", [/export const edit/, /file1\.ts/], diff, DESK),
  worktrees: screen("worktrees", [/1 commit/]),
  files: screen("files", [/logo\.png/], workspace),
  "files, a search": typing("files", "Search in files", "price199_1 ", /total\(1\)/, workspace),
  file: screen("file", [/price0_9/], file),
  "file, in the workbench": screen("file", [/price0_9/], file, DESK),
  terminal: screen("terminal", [/ready>/], workspace),
};
