import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Home } from "./home.ts";

/** Beside each database that was set aside: what happened, in sentences. */
export const SET_ASIDE_NOTE = "note.txt";

/** One for each database that was set aside, until the person moves or deletes its folder. */
export function setAsideNotes({ setAside }: Home): string[] {
  return (existsSync(setAside) ? readdirSync(setAside) : [])
    .map((name) => join(setAside, name, SET_ASIDE_NOTE))
    .filter((note) => existsSync(note))
    .map((note) => readFileSync(note, "utf8").trim());
}
