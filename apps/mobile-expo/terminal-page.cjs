// The terminal's page for the native app's WebView. As a Babel plugin, it reaches Metro, Jest and EAS with no build step.
const { createHash } = require("node:crypto");
const { buildSync } = require("esbuild");

/** One file, which may load nothing and run no script but its own. */
function terminalPage() {
  const { outputFiles } = buildSync({
    absWorkingDir: __dirname,
    entryPoints: ["src/terminal/webview-page.ts"],
    outdir: "page",
    bundle: true,
    minify: true,
    target: ["chrome100", "safari16"],
    write: false,
  });
  const [script, style] = [".js", ".css"].map((end) => outputFiles.find(({ path }) => path.endsWith(end)).text);
  const hash = createHash("sha256").update(script).digest("base64");
  return `<!doctype html><html lang="en"><meta charset="utf-8"><title>Terminal</title>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'sha256-${hash}'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>${style}</style><body><script>${script}</script>`;
}

module.exports = ({ types }) => ({
  visitor: {
    ReferencedIdentifier(path) {
      if (path.node.name === "TERMINAL_PAGE") path.replaceWith(types.stringLiteral(terminalPage()));
    },
  },
});
module.exports.terminalPage = terminalPage;
