import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const PACKAGE_FOLDER = /^.*node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/;
const LICENCE_FILE = /^(licen[cs]e|copying|notice)/i;
/** The comment that opens a source file, where some packages keep their only notice. */
const OPENING_COMMENT = /^\s*(?:(?:\/\/.*\n)+|\/\*[\s\S]*?\*\/)/;

function notice(folder: string, sources: string[]): string {
  const manifest: { name: string; version: string; license?: string } = JSON.parse(
    readFileSync(join(folder, "package.json"), "utf8"),
  );
  const files = readdirSync(folder).filter((name) => LICENCE_FILE.test(name));
  const texts =
    files.length > 0
      ? files.map((name) => readFileSync(join(folder, name), "utf8"))
      : sources
          .map((source) => OPENING_COMMENT.exec(readFileSync(source, "utf8"))?.[0] ?? "")
          .filter((comment) => /copyright|licen[cs]e/i.test(comment));
  const heading = `${manifest.name} ${manifest.version} (${manifest.license})`;
  return [heading, ...new Set(texts.map((text) => text.trim()))].join("\n\n");
}

/** The licence of each package that one of these source files belongs to. */
export function licenceNotices(sources: string[]): string {
  const packages = new Map<string, string[]>();
  for (const source of sources) {
    const folder = PACKAGE_FOLDER.exec(source)?.[0];
    if (folder) packages.set(folder, [...(packages.get(folder) ?? []), source]);
  }
  const notices = [...packages].map(([folder, files]) => notice(folder, files)).sort();
  // The Apache licence asks that its full text be passed on, and some packages under it carry only a pointer.
  notices.push(readFileSync(new URL(import.meta.resolve("typescript/LICENSE.txt")), "utf8").trim());
  return `${notices.join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}
