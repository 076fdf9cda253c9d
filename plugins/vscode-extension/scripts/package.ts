// `npm run vsix` writes this computer's package to dist/code-compa.vsix.
// `npm run vsix -- all`, or with some targets, also writes dist/code-compa-TARGET.vsix for each.
import { createHash } from "node:crypto";
import {
  copyFileSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createVSIX } from "@vscode/vsce";
import { name, version } from "../../../package.json";
import { type BundleIndex, INDEX_LENGTH_BYTES, packBundle, SYSTEM } from "../../../packages/cli/src/bin/chunk.ts";
import { licenceNotices } from "../../../scripts/licences.ts";
import manifest from "../package.json";
import { copyBinaries, TARGETS } from "./binaries.ts";
import { bundleExtension } from "./bundle.ts";

const EXTENSION = join(import.meta.dirname, "..");
const ROOT = join(EXTENSION, "../..");
const DIST = join(ROOT, "dist");

/** V8's compiled code is more than half of a bundle, and of no use to an editor's Node. */
function withoutCodeCache(bundle: Buffer): Buffer {
  const body = INDEX_LENGTH_BYTES + bundle.readUInt32BE();
  const { chunks }: BundleIndex = JSON.parse(bundle.toString("utf8", INDEX_LENGTH_BYTES, body));
  const sources = Object.entries(chunks).map(([chunk, [start, length]]) => {
    return { name: chunk, source: bundle.subarray(body + start, body + start + length), compiled: Buffer.alloc(0) };
  });
  return packBundle("none", sources);
}

/** The npm package's own layout, so that it runs from wherever it is copied to. */
function stageProgram(folder: string): void {
  cpSync(join(DIST, "web"), join(folder, "dist/web"), { recursive: true });
  const build = createHash("sha256").update(readFileSync(join(DIST, "web/index.html")));
  for (const file of readdirSync(DIST).filter((each) => /^\w.*\.(cjs|bundle|txt)$/.test(each))) {
    const bytes = readFileSync(join(DIST, file));
    const kept = file.endsWith(".bundle") ? withoutCodeCache(bytes) : bytes;
    writeFileSync(join(folder, "dist", file), kept);
    build.update(kept);
  }
  writeFileSync(
    join(folder, "package.json"),
    JSON.stringify({ name, version, build: build.digest("hex").slice(0, 12) }),
  );
}

async function stageExtension(stage: string): Promise<void> {
  const sources = await bundleExtension(join(stage, "dist"));
  writeFileSync(join(stage, "dist/THIRD-PARTY-LICENSES.txt"), licenceNotices(sources));
  cpSync(join(EXTENSION, "media"), join(stage, "media"), { recursive: true });
  copyFileSync(join(EXTENSION, "README.md"), join(stage, "README.md"));
  copyFileSync(join(ROOT, "LICENSE"), join(stage, "LICENSE"));
  const { dependencies, devDependencies, private: _, ...published } = manifest;
  writeFileSync(join(stage, "package.json"), JSON.stringify({ ...published, name, version }, null, 2));
  writeFileSync(join(stage, ".vscodeignore"), "");
}

const named = process.argv.slice(2).flatMap((target) => (target === "all" ? TARGETS : [target]));
const targets = named.length > 0 ? named : [SYSTEM];
const unknown = targets.find((target) => !TARGETS.includes(target));
if (unknown) {
  console.error(`There is no package for ${unknown}. Choose from: all, ${TARGETS.join(", ")}.`);
  process.exit(2);
}

const scratch = mkdtempSync(join(tmpdir(), "compa-vsix-"));
try {
  const stage = join(scratch, "stage");
  mkdirSync(stage);
  await stageExtension(stage);
  stageProgram(join(stage, "program"));
  for (const target of targets) {
    const modules = join(stage, "program/node_modules");
    rmSync(modules, { recursive: true, force: true });
    copyBinaries(target, modules);
    const packagePath = join(scratch, `${target}.vsix`);
    // The search for secrets takes longer than all the rest, and nothing is staged but what the build made.
    const unscanned = { allowPackageAllSecrets: true, allowPackageEnvFile: true };
    await createVSIX({
      cwd: stage,
      target,
      packagePath,
      dependencies: false,
      allowMissingRepository: true,
      ...unscanned,
    });
    const names = [target === SYSTEM && "code-compa.vsix", named.length > 0 && `code-compa-${target}.vsix`];
    for (const file of names.filter((each) => each !== false)) {
      const draft = join(DIST, `.${process.pid}.vsix`);
      copyFileSync(packagePath, draft);
      renameSync(draft, join(DIST, file));
      console.log(`Wrote dist/${file}`);
    }
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
