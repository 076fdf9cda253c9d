/**
 * What `process.execPath` needs in its environment to run a script. In a desktop editor it is Electron, which would
 * otherwise open a window. No agent or terminal may inherit this, so `compa` deletes it from its own environment.
 */
export const OWN_NODE_ENV: Record<string, string> = process.versions.electron ? { ELECTRON_RUN_AS_NODE: "1" } : {};
