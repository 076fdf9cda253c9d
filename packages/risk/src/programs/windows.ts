import { type Site, say } from "../call.ts";
import * as table from "../tables/windows.ts";

/** With `certain`, the text is known to be for PowerShell or cmd, and does not merely look so. */
export function rateWindows(site: Site, text: string, certain = false): void {
  site.assessment.spend(text.length);
  if (certain) {
    site.assessment.complete = false;
    say(site, "medium", "Is for PowerShell or cmd, which are known only by their commands' names");
  }
  if (table.WINDOWS_DOWNLOAD.test(text)) site.assessment.seen.add("download");
  if (table.WINDOWS_EVALUATE.test(text)) {
    if (site.assessment.seen.has("download")) say(site, "critical", "Runs code that it has just downloaded");
    else say(site, "high", "Runs text as a command");
  }
  if (table.WINDOWS_DELETE.test(text)) {
    if (table.WINDOWS_WIDE.test(text)) say(site, "critical", "Deletes a drive, the system or the home folder");
    else say(site, "high", "Deletes files");
  }
  for (const [sign, level, reason] of table.WINDOWS_SIGNS) if (sign.test(text)) say(site, level, reason);
}
