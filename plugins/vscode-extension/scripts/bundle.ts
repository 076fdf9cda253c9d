// Bundles the extension's own code into `folder`, which becomes dist/ in the package.
import { join } from "node:path";
import { build } from "esbuild";
import { buildBuddyView } from "../webview/build.ts";

const EXTENSION = join(import.meta.dirname, "..");

/** By bundle name. Only `extension` is read at activation; it loads the others with `require`. */
const ENTRIES = {
  extension: "src/extension.ts",
  client: "src/client.ts",
  buddy: "src/buddy/view.ts",
};

/** Returns the paths of all the sources that went in, for the licence notices. */
export async function bundleExtension(folder: string): Promise<string[]> {
  const { metafile } = await build({
    absWorkingDir: EXTENSION,
    entryPoints: ENTRIES,
    outdir: folder,
    outExtension: { ".js": ".cjs" },
    bundle: true,
    platform: "node",
    format: "cjs",
    target: "node20",
    mainFields: ["module", "main"],
    external: ["vscode"],
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    legalComments: "none",
    metafile: true,
    logLevel: "warning",
  });
  const viewSources = await buildBuddyView(join(folder, "buddy-view"));
  return [...Object.keys(metafile.inputs).map((input) => join(EXTENSION, input)), ...viewSources];
}
