// What each table must have a row for, read from the product itself.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { compa } from "./commands.ts";
import type { Scene } from "./scene.ts";
import type { Table } from "./timing.ts";

const PROTO = join(import.meta.dirname, "../../proto/codecompa/v1");

export function allCalls(): string[] {
  const text = readdirSync(PROTO)
    .map((name) => readFileSync(join(PROTO, name), "utf8"))
    .join("");
  return [...text.matchAll(/^service (\w+) \{(.*?)^\}/gms)].flatMap(([, service, body = ""]) =>
    [...body.matchAll(/^\s*rpc (\w+)/gm)].map(([, method]) => `${service}.${method}`),
  );
}

/** The commands that the help lists under `parent`, and theirs. */
export async function allCommands(scene: Scene, parent: string[] = []): Promise<string[]> {
  const help = await compa(scene, [...parent, "--help"]);
  const lists = help.split("\n\n").filter((part) => !/^(Arguments|Options|Examples):/.test(part));
  const names = [...lists.join("\n").matchAll(/^ {2}([a-z]+)\b/gm)].map(([, name = ""]) => name);
  const found: string[] = [];
  for (const name of names.filter((each) => each !== "help")) {
    found.push([...parent, name].join(" "), ...(name === "hook" ? [] : await allCommands(scene, [...parent, name])));
  }
  return found;
}

/** A row's name is that of what it times, with any detail after a comma. */
export function lacking(table: Table, names: readonly string[]): string[] {
  const covered = new Set(Object.keys(table).map((name) => name.split(",")[0]));
  return names.filter((name) => !covered.has(name));
}
