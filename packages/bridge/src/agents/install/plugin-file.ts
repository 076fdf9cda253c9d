import type { Home } from "@compa/local/home";
import type { Edit } from "./edit.ts";
import { packagePointerPath } from "./launcher.ts";
import { OWN_FILE_MARK, ownFile } from "./own-file.ts";

/**
 * A module for an agent to load. It finds `bundle` through the pointer that each start of the bridge renews, so it
 * outlasts an upgrade. `use` is its last lines, where `compa` is the bundle's exports, or undefined if we are to do nothing.
 */
export function pluginFile(home: Home, file: string, bundle: string, use: string): Edit {
  return ownFile(
    file,
    () => `// ${OWN_FILE_MARK}
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

const home = ${JSON.stringify(home.dir)};
let compa;
try {
  const folder = readFileSync(${JSON.stringify(packagePointerPath(home))}, "utf8");
  if (!process.env.COMPA_STAND_DOWN) compa = createRequire(import.meta.url)(join(folder, ${JSON.stringify(bundle)}));
} catch {
  // Code Compa has been removed.
}
${use}
`,
  );
}
