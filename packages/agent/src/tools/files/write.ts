import { BOM } from "@compa/local/files/content";
import { inFormOf } from "@compa/local/files/file-form";
import * as z from "zod";
import { type Site, type Told, type Tool, ToolError } from "../tool.ts";
import { type Changed, MAX_EDITED_BYTES, prepareChange, type Seen } from "./change.ts";
import { pathInput } from "./place.ts";
import { replaced } from "./replacement.ts";

const text = z.string().max(MAX_EDITED_BYTES);
const writeInput = z.object({ path: pathInput, content: text });
const editInput = z.object({
  path: pathInput,
  oldText: text.min(1).describe("Exactly as in the file, and enough of it to be in one place only"),
  newText: text,
  replaceAll: z.boolean().optional(),
});

function tell({ name, isNew }: Changed): Told {
  return { text: `${isNew ? "Created" : "Changed"} ${name}.` };
}

export function writeFile(site: Site, seen: Seen): Tool<z.infer<typeof writeInput>, Changed> {
  return {
    name: "write_file",
    description:
      "Creates a file and its folders, or replaces all of a file that you have read. For a part, use edit_file.",
    input: writeInput,
    readOnly: false,
    prepare: ({ path, content }) =>
      prepareChange(site, seen, path, (stored) => {
        if (!stored) return content;
        // A file with no line ending yet has no form to keep but its mark.
        const usual = /[\r\n]/.test(stored) ? undefined : /\r\n|\n/.exec(content)?.[0];
        return inFormOf(stored, content.startsWith(BOM) ? content.slice(1) : content, usual);
      }),
    tell,
  };
}

export function editFile(site: Site, seen: Seen): Tool<z.infer<typeof editInput>, Changed> {
  return {
    name: "edit_file",
    description: "Replaces exact text in a file that you have read. The file's line endings are kept for you.",
    input: editInput,
    readOnly: false,
    prepare: ({ path, oldText, newText, replaceAll = false }) =>
      prepareChange(site, seen, path, (stored) => {
        if (stored === undefined) throw new ToolError(`${path} does not exist. Create it with write_file.`);
        return replaced(stored, oldText, newText, replaceAll);
      }),
    tell,
  };
}
