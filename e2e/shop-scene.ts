// A small project with a remote, and the real Gemini CLI at work in it against a scripted model.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { newComputer } from "./support/computer.ts";
import { agentCommand } from "./support/desk.ts";
import { startModel } from "./support/model.ts";

export const TASK = "Add discount codes to the cart";
export const COMMENT = "Round to whole cents here.";

const CART = `import { taxFor } from "./tax.ts";

export interface Line {
  sku: string;
  cents: number;
  quantity: number;
}

export interface Cart {
  country: string;
  lines: Line[];
}

function subtotal({ lines }: Cart): number {
  return lines.reduce((sum, line) => sum + line.cents * line.quantity, 0);
}

export function total(cart: Cart): number {
  const net = subtotal(cart);
  return net + taxFor(cart.country, net);
}
`;

const FILES = {
  "README.md": "# Shop\n\nThe cart and the checkout.\n",
  "package.json": '{\n  "name": "shop",\n  "scripts": { "test": "vitest run" }\n}\n',
  "src/cart.ts": CART,
  "src/checkout.ts":
    'import { type Cart, total } from "./cart.ts";\n\nexport const charge = (cart: Cart) => ({ amount: total(cart) });\n',
  "src/discounts.ts":
    'const CODES = new Map([["SPRING", 0.15]]);\n\nexport const discount = (code = "") => CODES.get(code) ?? 0;\n',
  "src/tax.ts":
    "const RATES: Record<string, number> = { NL: 0.21, DE: 0.19 };\n\n" +
    "export const taxFor = (country: string, net: number) => Math.round(net * (RATES[country] ?? 0));\n",
  "test/cart.test.ts":
    'import { total } from "../src/cart.ts";\n\ntest("an empty cart is free", () => {\n' +
    '  expect(total({ country: "NL", lines: [] })).toBe(0);\n});\n',
};

const SETTINGS = {
  security: { auth: { selectedType: "gemini-api-key" }, folderTrust: { enabled: false } },
  general: { enableAutoUpdate: false },
  privacy: { usageStatisticsEnabled: false },
  model: { name: "gemini-2.5-flash" },
};

export const edit = (text, old_string, new_string, file_path = "src/cart.ts") => ({
  text,
  tool: "replace",
  input: { file_path, instruction: text, old_string, new_string },
});

const NET = "subtotal(cart) * (1 - discount(code))";
export const FIRST_EDIT = edit(
  "The discount has to come off before tax.",
  "total(cart: Cart): number {\n  const net = subtotal(cart);",
  `total(cart: Cart, code?: string): number {\n  const net = ${NET};`,
);
export const SECOND_EDIT = edit("You are right, that can leave a fraction.", NET, `Math.round(${NET})`);

/** A computer whose bridge has yet to start. `steps` are the model's. */
export async function newShop(steps) {
  const computer = newComputer();
  const { home, workspace, env } = computer;
  const model = await startModel(computer, steps);
  const write = (path, text) => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  };
  const git = (...args) => execFileSync("git", args, { cwd: workspace, env, encoding: "utf8", stdio: "pipe" }).trim();
  write(join(home, ".gemini/settings.json"), JSON.stringify(SETTINGS));
  write(join(home, ".gitconfig"), "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n");
  for (const [name, text] of Object.entries(FILES)) write(join(workspace, name), text);
  const remote = join(home, "shop.git");
  git("init", "--bare", remote);
  git("init");
  git("add", ".");
  git("commit", "-m", "Add the cart");
  git("remote", "add", "origin", remote);
  git("push", "-u", "origin", "main");
  // Only this agent is on the PATH, whatever the machine has.
  write(join(home, "bin/gemini"), `#!/bin/sh\nexec "${process.execPath}" "${agentCommand("gemini")}" "$@"\n`);
  const PATH = [join(home, "bin"), "/usr/bin", "/bin"].join(delimiter);
  Object.assign(env, { PATH, GEMINI_API_KEY: "x", GOOGLE_GEMINI_BASE_URL: model.url });
  return { computer, model, git, remote };
}
