// The package may be here twice: from npm, and from an editor's extension. The newer copy runs the bridge.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Context } from "./context.ts";
import { type Installation, installationAt } from "./installation.ts";

export function isNewer(version: string, other: string): boolean {
  const [release = "", preview] = version.split(/-(.*)/);
  const [otherRelease = "", otherPreview] = other.split(/-(.*)/);
  const compare = (a: string, b: string): number => a.localeCompare(b, "en", { numeric: true });
  if (release !== otherRelease) return compare(release, otherRelease) > 0;
  return otherPreview !== undefined && (preview === undefined || compare(preview, otherPreview) > 0);
}

/** The copy whose bundles are in `dist`, if there is one. */
export function copyAt(dist: string): Installation | undefined {
  try {
    const { name, version } = JSON.parse(readFileSync(join(dist, "../package.json"), "utf8"));
    const copy = installationAt(dist, version);
    return name === "code-compa" && typeof version === "string" && existsSync(copy.bin) ? copy : undefined;
  } catch {
    return undefined;
  }
}

/** Of this copy, the editors' and those in `others`. This one wins a tie. */
export function newestCopy(
  { installation, home }: Pick<Context, "installation" | "home">,
  others: string[] = [],
): Installation {
  const names = existsSync(home.editorCopies) ? readdirSync(home.editorCopies) : [];
  const whole = names.filter((name) => !name.startsWith("."));
  return [...whole.map((name) => join(home.editorCopies, name, "dist")), ...others]
    .map(copyAt)
    .reduce<Installation>((best, copy) => (copy && isNewer(copy.version, best.version) ? copy : best), installation);
}
