// What can be done with the page in one tab.
import * as z from "zod";
import { type Picture, ToolError } from "../tool.ts";
import { IN_PAGE, SOURCE } from "./in-page.ts";
import type { Tab } from "./tabs.ts";

const SNAPSHOT_CHARACTERS = 12_000;
const MAX_PICTURE_BYTES = 200_000;
const MAX_PICTURE_HEIGHT = 4000;
/** Tried in turn, until the picture is small enough. */
const PICTURE_STEPS = [
  { quality: 75, scale: 1 },
  { quality: 45, scale: 1 },
  { quality: 40, scale: 0.6 },
  { quality: 30, scale: 0.3 },
];
const ENTER = { key: "Enter", code: "Enter", windowsVirtualKeyCode: 13, text: "\r" };
const DELETE = { key: "Delete", code: "Delete", windowsVirtualKeyCode: 46 };

/** An element and its page, in the words of a card. */
export interface Described {
  ref: string;
  element: string;
  page: string;
}

/** A cut may halve a character, which providers refuse. */
const text = z.string().transform((given) => Buffer.from(given).toString());
const refusal = z.object({ refusal: text });
const outline = z.object({ url: text, title: text, lines: z.array(text), nextRef: z.int(), isCut: z.boolean() });
export type Outline = z.output<typeof outline>;

type Given<Name extends keyof typeof IN_PAGE> = Parameters<(typeof IN_PAGE)[Name]>[1];

async function inPage<Name extends keyof typeof IN_PAGE>(tab: Tab, name: Name, given: Given<Name>): Promise<unknown> {
  // One document has one world of each name, so what is listed there lasts exactly as long as the document.
  const world = await tab.session.send("Page.createIsolatedWorld", { frameId: tab.id, worldName: "codra" });
  const listed = "globalThis[Symbol.for('listed')] ??= { byRef: new Map(), refs: new WeakMap() }";
  const { result, exceptionDetails } = await tab.session.send("Runtime.callFunctionOn", {
    ...world,
    functionDeclaration: `function (given) { ${SOURCE}\nreturn ${IN_PAGE[name].name}(${listed}, given); }`,
    arguments: [{ value: given }],
    returnByValue: true,
  });
  if (exceptionDetails) throw new ToolError(`The page could not be read: ${result.description?.split("\n")[0]}`);
  return result.value;
}

export async function outlineOf(tab: Tab, from: number, nextRef: number): Promise<Outline> {
  return outline.parse(await inPage(tab, "snapshot", { from, nextRef, room: SNAPSHOT_CHARACTERS }));
}

export async function describe(tab: Tab, ref: string): Promise<Described> {
  const found = z.object({ element: text, page: text }).safeParse(await inPage(tab, "describe", { ref })).data;
  if (found) return { ref, ...found };
  throw new ToolError(`${ref} is stale: no such element is on the page now, or it has changed. Take a new snapshot.`);
}

/** A card may wait for hours, and the page goes on meanwhile. */
async function checkUnchanged(tab: Tab, { ref, element, page }: Described): Promise<void> {
  const now = await describe(tab, ref);
  if (now.element === element && now.page === page) return;
  throw new ToolError(`${ref} is stale: the page has changed since the call was shown. Take a new snapshot.`);
}

function unlessRefused(outcome: unknown, { ref, element }: Described): unknown {
  const refused = refusal.safeParse(outcome).data;
  if (refused) throw new ToolError(`Nothing was done: ${ref}, ${element}, ${refused.refusal}.`);
  return outcome;
}

/** Input that closes its tab, as a popup's last button does, gets no reply. */
async function unlessClosed({ session }: Tab, input: Promise<unknown>): Promise<void> {
  await input.catch((error: unknown) => {
    if (!session.detached) throw error;
  });
}

async function press(tab: Tab, key: typeof DELETE): Promise<void> {
  for (const type of ["keyDown", "keyUp"] as const) {
    await unlessClosed(tab, tab.session.send("Input.dispatchKeyEvent", { type, ...key }));
  }
}

export async function click(tab: Tab, shown: Described): Promise<void> {
  const aim = async () => {
    await checkUnchanged(tab, shown);
    const outcome = unlessRefused(await inPage(tab, "aim", { ref: shown.ref }), shown);
    return z.object({ x: z.number(), y: z.number() }).parse(outcome);
  };
  await tab.session.send("Input.dispatchMouseEvent", { type: "mouseMoved", ...(await aim()) });
  // Hovering may have put something else there.
  const point = await aim();
  for (const type of ["mousePressed", "mouseReleased"] as const) {
    const event = { type, ...point, button: "left", clickCount: 1 } as const;
    await unlessClosed(tab, tab.session.send("Input.dispatchMouseEvent", event));
  }
}

export async function type(tab: Tab, shown: Described, typed: string, submit: boolean): Promise<void> {
  await checkUnchanged(tab, shown);
  const outcome = unlessRefused(await inPage(tab, "fill", { ref: shown.ref, text: typed }), shown);
  if (!z.object({ isSet: z.boolean() }).parse(outcome).isSet) {
    await (typed ? tab.session.send("Input.insertText", { text: typed }) : press(tab, DELETE));
  }
  if (submit) await press(tab, ENTER);
}

export async function screenshot({ session }: Tab, fullPage: boolean): Promise<Picture> {
  const { cssVisualViewport: view, cssContentSize: content } = await session.send("Page.getLayoutMetrics");
  const area = fullPage
    ? { x: 0, y: 0, width: view.clientWidth, height: Math.min(content.height, MAX_PICTURE_HEIGHT) }
    : { x: view.pageX, y: view.pageY, width: view.clientWidth, height: view.clientHeight };
  for (const { quality, scale } of PICTURE_STEPS) {
    const request = { format: "jpeg", quality, clip: { ...area, scale }, captureBeyondViewport: fullPage } as const;
    const { data } = await session.send("Page.captureScreenshot", request);
    if (Buffer.byteLength(data, "base64") <= MAX_PICTURE_BYTES) return { mimeType: "image/jpeg", base64: data };
  }
  throw new ToolError("The picture is too large to send. Take it without fullPage.");
}
