import { spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PLATFORM } from "@compa/local/platform";
import type { Context } from "../context.ts";
import { ensureBridge } from "../owner.ts";
import { pairedText } from "../terminal/live.ts";

/** Calls back if no browser could be started. Some openers stay for as long as the browser, so none is waited for. */
function openInBrowser(file: string, onFailure: () => void): void {
  const opener = process.env.BROWSER || PLATFORM.opener;
  spawn(opener, [file], { detached: true, stdio: "ignore" })
    .on("error", onFailure)
    // explorer.exe exits with 1 even when it worked.
    .on("exit", (code) => code !== 0 && opener !== "explorer.exe" && onFailure())
    .unref();
}

export async function open(context: Context): Promise<void> {
  const { devices } = await ensureBridge(context);
  const { url, offerId } = await devices.createOffer({ thisComputer: true });
  // Any user can list a browser's arguments, so it gets a private file that leads on to the link.
  const folder = mkdtempSync(join(tmpdir(), "compa-"));
  const page = join(folder, "open.html");
  try {
    const target = url.replace(/[&"<]/g, (character) => `&#${character.charCodeAt(0)};`);
    writeFileSync(page, `<!doctype html><meta http-equiv="refresh" content="0;url=${target}">`, { mode: 0o600 });
    console.log(`Opening the app. If no page appears, open this link within 2 minutes:\n${url}`);
    openInBrowser(page, () => console.error("No browser could be started. Open the link yourself, or set BROWSER."));
    const { device } = await devices.awaitPairing({ offerId });
    if (!device) throw new Error('No browser opened the link in time. Run "compa open" again.');
    console.log(pairedText(device));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
