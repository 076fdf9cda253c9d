/** What each package's source may import from the others. */
const MAY_IMPORT = {
  "packages/proto-ts": [],
  "packages/local": [],
  "packages/risk": ["local"],
  "packages/tunnel": ["proto-ts", "local"],
  "packages/client": ["proto-ts", "tunnel", "local"],
  "packages/serve": ["proto-ts", "tunnel"],
  "packages/relay": ["proto-ts", "tunnel", "local", "serve"],
  "packages/bridge": ["proto-ts", "tunnel", "local", "risk", "serve"],
  "packages/agent": ["local", "risk"],
  "packages/cli": ["proto-ts", "client", "local", "bridge", "risk", "relay", "agent"],
  "apps/mobile-expo": ["proto-ts", "client"],
  "plugins/vscode-extension": ["proto-ts", "client", "local", "risk", "cli"],
};

const direction = Object.entries(MAY_IMPORT).map(([folder, allowed]) => ({
  name: `direction-${folder.split("/")[1]}`,
  severity: "error",
  from: { path: `^${folder}/` },
  to: {
    path: "^(packages|apps|plugins)/",
    pathNot: [folder, ...allowed.map((name) => `packages/${name}`)].map((path) => `^${path}/`),
  },
}));

module.exports = {
  forbidden: [
    ...direction,
    {
      name: "no-cycles",
      severity: "error",
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
    },
    { name: "no-unresolved", severity: "error", from: {}, to: { couldNotResolve: true, pathNot: "^vscode$" } },
    {
      name: "buddy-cannot-reach-the-bridge",
      comment: "Its key and the code that it reads stay out of the bridge.",
      severity: "error",
      from: { path: "^plugins/vscode-extension/(src/buddy|webview)/" },
      to: { path: "^(packages/(?!risk/)|plugins/vscode-extension/src/(?!buddy/|agent-news))" },
    },
    {
      name: "cli-uses-only-bridge-entries",
      comment: "All else goes through the local socket.",
      severity: "error",
      from: { path: "^packages/cli/" },
      to: {
        path: "^packages/bridge/",
        pathNot:
          "/src/(main|audit/reader|rules/rules|agents/(install/(installers|launcher)|hook-environment|[^/]+/events))\\.ts$",
      },
    },
    {
      name: "portable-core",
      comment: "These run in browsers and on phones too.",
      severity: "error",
      from: { path: "^packages/(client|tunnel|proto-ts|risk)/", pathNot: "/src/node" },
      to: { path: ["^packages/local/", "^packages/[^/]+/src/node"], pathNot: "/(limits|emulation)\\.ts$" },
    },
    {
      name: "portable-core-builtins",
      severity: "error",
      from: { path: "^packages/(client|tunnel|proto-ts|risk)/", pathNot: "/src/node" },
      to: { dependencyTypes: ["core"] },
    },
    {
      name: "bridge-uses-node-crypto",
      comment: "The portable primitives are slower, and would add to the start.",
      severity: "error",
      from: { path: "^packages/bridge/" },
      to: { path: "^packages/tunnel/src/noble" },
    },
    {
      name: "agents-only-through-their-tables",
      severity: "error",
      from: { path: "^packages/bridge/", pathNot: "/agents/([^/]+/|(agents|hook-environment)\\.ts$)" },
      to: { path: "^packages/bridge/src/agents/[^/]+/" },
    },
  ],
  options: {
    exclude: { path: "^(packages|apps|plugins)/[^/]+/(test|dist|node_modules|\\.expo)/" },
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ["exports"],
      conditionNames: ["import", "require", "node", "default", "types"],
      mainFields: ["module", "main", "types"],
    },
  },
};
