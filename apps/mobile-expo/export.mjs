// Builds the Android and iOS bundles. A script, because npm has no way to set variables that works in every shell.
import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";

const expo = createRequire(import.meta.url).resolve("expo/bin/cli");
const { status } = spawnSync(process.execPath, [expo, "export", "--platform", "android", "--platform", "ios"], {
  stdio: "inherit",
  env: { ...process.env, EXPO_OFFLINE: "1", EXPO_NO_TELEMETRY: "1", CI: "1" },
});
process.exitCode = status ?? 1;
