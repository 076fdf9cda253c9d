// What the app's browser tests share.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { Readable } from "node:stream";
import { ownerClient } from "@compa/client/node";
import { findHome } from "@compa/local/home";
import { AskService } from "@compa/proto/ask";

import { expect, onTestFinished } from "vitest";
import { claudePayload, localTransport } from "../packages/bridge/test/harness.ts";
import { newComputer } from "./support/computer.ts";
import { pairedPhone } from "./support/phone.ts";

export const WIDE = { viewport: { width: 1440, height: 900 }, isMobile: false, hasTouch: false, deviceScaleFactor: 1 };

/** Asks with no process of its own, for size and speed. A call resolves once the request is stored. */
export function askerOf(computer) {
  const home = findHome(join(computer.home, ".compa"));
  const asker = localTransport(home, home.askToken);
  return async (action, more = {}) => {
    const kind = typeof action === "string" ? { case: "shell", value: { command: action } } : action;
    const asking = { key: randomUUID(), workspace: computer.workspace, action: { kind }, ...more };
    const call = await asker.stream(AskService.method.ask, undefined, undefined, undefined, Readable.from([asking]));
    const messages = call.message[Symbol.asyncIterator]();
    const { value } = await messages.next();
    const settled = messages.next().then(
      (last) => last.value?.event.value,
      () => undefined,
    );
    return { id: value.event.value.requestId, settled };
  };
}

/** A bridge and a phone paired with it. The test fails on any uncaught error or breach of the CSP. */
export async function newScene(options = {}, pairArgs = []) {
  const computer = newComputer();
  const bridge = await computer.startBridge();
  const phone = await pairedPhone(computer, options, pairArgs);
  const home = findHome(join(computer.home, ".compa"));
  onTestFinished(() => expect(phone.problems).toEqual([]));
  await phone.page.getByText("Nothing is waiting").waitFor();
  return {
    ...phone,
    computer,
    bridge,
    owner: ownerClient(home),
    see: (text) => phone.page.getByText(text).first().waitFor(),
    card: (text) => phone.page.getByRole("article").filter({ hasText: text }),
    /** Asks through Claude Code's hook, and gives the decision that the agent gets. */
    hook(name, changes) {
      const { done } = computer.hook(claudePayload(`permission-request-${name}`, changes));
      return done.then(({ stdout }) => stdout && JSON.parse(stdout).hookSpecificOutput.decision);
    },
    ask: askerOf(computer),
  };
}

/** Scrolls a list to its far end until some text is there, since pages are drawn only as they come near. */
export async function scrollTo(page, listName, text) {
  const list = page.getByRole("region", { name: listName });
  await expect
    .poll(async () => {
      await list.evaluate((element) => {
        const upwards = getComputedStyle(element).flexDirection === "column-reverse";
        element.scrollTop = upwards ? -element.scrollHeight : element.scrollHeight;
      });
      return list.getByText(text).count();
    })
    .toBeGreaterThan(0);
}
