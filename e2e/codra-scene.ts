// A small web shop with a failing test, and what a scripted model does to it through Codra.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

const PAGE = "http://localhost:5173/";

export const TASK = "The basket's total leaves out the tax. Fix it.";
export const NOTE = "Also look at the page.";

export const FILES = {
  "package.json": '{ "name": "shop", "type": "module" }\n',
  "price.js": "export function total(net) {\n  return net;\n}\n",
  "price.test.js": `import { total } from "./price.js";
const wrong = Object.entries({ 100: 120, 19.99: 23.99 }).find(([net, gross]) => total(Number(net)) !== gross);
console.log(wrong ? \`total(\${wrong[0]}) is \${total(Number(wrong[0]))}, not \${wrong[1]}\` : "2 totals are right");
process.exitCode = wrong ? 1 : 0;
`,
  "index.html": `<!doctype html><title>Basket</title><link rel="icon" href="data:,">
<body style="margin: 0; padding: 64px; font: 56px sans-serif; color: white; background: #14635c">
<h1>Your basket</h1><p>Teapot, 19.99 before tax</p><p>Total: <b id="total"></b></p>
<script type="module">import { total } from "./price.js"; document.getElementById("total").append(total(19.99));</script>
`,
  "serve.js": `import { readFileSync } from "node:fs";
import { createServer } from "node:http";
createServer(({ url }, reply) => {
  const [file, type] = url === "/price.js" ? ["price.js", "text/javascript"] : ["index.html", "text/html"];
  reply.writeHead(200, { "content-type": type }).end(readFileSync(file));
}).listen(5173);
`,
};

export function newWebShop(workspace, env) {
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(workspace, name), text);
  for (const words of ["init -qb main", "add .", "-c user.name=Dev -c user.email=dev@example.com commit -qm first"])
    execFileSync("git", words.split(" "), { cwd: workspace, env });
}

export const read = (path) => ({ tool: "read_file", input: { path } });
export const edit = (oldText, newText) => ({ tool: "edit_file", input: { path: "price.js", oldText, newText } });

export const FIRST_PLAN = {
  summary: "Add the 20% tax to the total.",
  steps: ["Add the tax in price.js"],
  files: ["price.js"],
  checks: ["node price.test.js"],
};

export const SECOND_PLAN = {
  tool: "plan",
  input: { ...FIRST_PLAN, steps: [...FIRST_PLAN.steps, "Serve the page"], pages: [PAGE] },
};

export const SERVE = { tool: "shell", input: { command: "node serve.js", background: true, port: 5173 } };
export const ROUNDED = "Math.round(net * 120) / 100";
