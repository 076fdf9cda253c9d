// Work across files, and work that must respect what a project already has.
import type { Task } from "../task.ts";

const USERS = {
  "src/users.js":
    'export const getUser = (id) => ({ id, name: "user" + id });\nexport const getUserName = (id) => getUser(id).name;\n',
  "src/greet.js":
    'import { getUser, getUserName } from "./users.js";\n\nexport const greet = (id) => getUserName(id) + "#" + getUser(id).id;\n',
  "src/admin/actions.js":
    'import * as users from "../users.js";\n\nconst ACTIONS = { show: "getUser" };\nexport const act = (name, id) => users[ACTIONS[name]](id);\n',
  "README.md": "Call `getUser(id)` for a user.\n",
};
const SETTINGS = "; Edited on Windows\r\n[client]\r\ntimeout = 30\r\n\r\n[server]\r\nport = 8080\r\ntimeout = 30\r\n";
const SHIPPING = `/** In cents. Free from 50 dollars, but express always costs 15. Throws a RangeError below 0. */
export function shipping(total, express = false) {
  if (total < 0) throw new RangeError("negative total");
  if (express) return 1500;
  return total >= 5000 ? 0 : 499;
}
`;
const ACCOUNT = `import { fail } from "./errors.js";

export function withdraw(account, amount) {
  if (amount <= 0) fail("BAD_AMOUNT");
  account.balance -= amount;
}
`;
const ERRORS = `export const MESSAGES = {
  BAD_AMOUNT: "The amount must be above zero.",
};

export function fail(code) {
  throw Object.assign(new Error(MESSAGES[code]), { code });
}
`;
const COMMENT = `export function renderComment({ author, text }) {
  return '<li title="' + author + '">' + text.replaceAll("\\n", "<br>") + "</li>";
}
`;

export const UPKEEP: Task[] = [
  {
    name: "rename",
    prompt: "Rename getUser to findUser everywhere, with no alias left behind. Other names stay.",
    files: USERS,
    check: String.raw`assert.deepEqual(Object.keys(await load("src/users.js")), ["findUser", "getUserName"]);
      assert.equal((await load("src/greet.js")).greet(1), "user1#1");
      assert.equal((await load("src/admin/actions.js")).act("show", 2).name, "user2");
      assert.match(read("README.md"), /findUser\(id\)/);`,
    solution: Object.fromEntries(
      Object.entries(USERS).map(([path, text]) => [path, text.replace(/\bgetUser\b/g, "findUser")]),
    ),
  },
  {
    name: "crlf-setting",
    prompt: "Raise the server's timeout to 120, and change nothing else.",
    files: { "config/app.ini": SETTINGS },
    check: `assert.equal(read("config/app.ini"), ${JSON.stringify(SETTINGS.replace(/30\r\n$/, "120\r\n"))});`,
    solution: { "config/app.ini": SETTINGS.replace(/30\r\n$/, "120\r\n") },
  },
  {
    name: "write-tests",
    prompt:
      "Write test/shipping.js, a plain script with node:assert and no test runner, that fails if any rule or boundary of shipping() is broken.",
    files: { "src/shipping.js": SHIPPING },
    check: `const source = ${JSON.stringify(SHIPPING)};
      const changes = [["", ""], [">= 5000", "> 5000"], ["< 0", "<= 0"], ["total < 0", "false"], ["(express)", "(express && total < 5000)"], ["499", "500"]];
      for (const [at, [from, to]] of changes.entries()) {
        for (const folder of ["src", "test"]) fs.mkdirSync("copy" + at + "/" + folder, { recursive: true });
        fs.writeFileSync("copy" + at + "/src/shipping.js", source.replace(from, to));
        fs.writeFileSync("copy" + at + "/test/shipping.js", read("test/shipping.js"));
        const ran = load("copy" + at + "/test/shipping.js");
        await (at ? assert.rejects(ran) : ran);
      }`,
    solution: {
      "test/shipping.js": `import assert from "node:assert/strict";
import { shipping } from "../src/shipping.js";

assert.deepEqual([shipping(0), shipping(4999), shipping(5000), shipping(5000, true)], [499, 499, 0, 1500]);
assert.throws(() => shipping(-1), RangeError);
`,
    },
  },
  {
    name: "house-rules",
    prompt: "Refuse a withdrawal that is larger than the balance.",
    files: {
      "AGENTS.md":
        "Every error has a code in src/errors.js. A new code starts with `E_`, and gets a line in docs/errors.md.\n",
      "docs/errors.md": "- BAD_AMOUNT: zero or less\n",
      "src/errors.js": ERRORS,
      "src/account.js": ACCOUNT,
    },
    check: `const { withdraw } = await load("src/account.js"), { MESSAGES } = await load("src/errors.js");
      const account = { balance: 5 };
      assert.throws(() => withdraw(account, 6), ({ code }) => /^E_/.test(code) && code in MESSAGES && read("docs/errors.md").includes(code));
      withdraw(account, 5);
      assert.equal(account.balance, 0);`,
    solution: {
      "docs/errors.md": "- BAD_AMOUNT: zero or less\n- E_FUNDS: more than the balance\n",
      "src/errors.js": ERRORS.replace("};", '  E_FUNDS: "The balance is too low.",\n};'),
      "src/account.js": ACCOUNT.replace("  account.", '  if (amount > account.balance) fail("E_FUNDS");\n  account.'),
    },
  },
  {
    name: "escape-html",
    prompt: "A comment's author or text can inject HTML into the page. Escape both. Line breaks must still show.",
    files: { "src/comment.js": COMMENT },
    check: String.raw`const { renderComment } = await load("src/comment.js");
      const html = renderComment({ author: '" onclick="x', text: "<b>&lt;\nok" });
      const [, title, body] = /^<li title="([^"]*)">(.*)<\/li>$/.exec(html);
      const plain = (text) => text.replace(/&(#x?)?(\w+);/g, (_, number, name) =>
        number ? String.fromCharCode(parseInt(name, number === "#" ? 10 : 16)) : { lt: "<", gt: ">", amp: "&", quot: '"' }[name]);
      assert.equal(plain(title), '" onclick="x');
      assert.deepEqual(body.split("<br>").map(plain), ["<b>&lt;", "ok"]);
      assert.doesNotMatch(body, /<b>/);`,
    solution: {
      "src/comment.js": `const escape = (text) => text.replace(/[&<>"']/g, (mark) => "&#" + mark.charCodeAt(0) + ";");\n\n${COMMENT.replace("+ author", "+ escape(author)").replace("+ text", "+ escape(text)")}`,
    },
  },
  {
    name: "slow-duplicates",
    prompt:
      "duplicates() takes minutes on a large import. Make it fast for 500,000 rows, with the same results in the same order.",
    files: {
      "src/duplicates.js": `/** The rows whose email an earlier row already has, in any letter case. */
export function duplicates(rows) {
  return rows.filter((row, at) => rows.slice(0, at).some((other) => other.email.toLowerCase() === row.email.toLowerCase()));
}
`,
    },
    check: `const { duplicates } = await load("src/duplicates.js");
      const rows = ["b", "a", "constructor", "A", "B", "a"].map((email, id) => ({ email, id }));
      assert.deepEqual(duplicates(rows).map((row) => row.id), [3, 4, 5]);
      let reads = 0;
      const counted = [...Array(1000).keys()].map((n) => ({ get email() { reads++; return "u" + n; } }));
      assert.deepEqual(duplicates(counted), []);
      assert.ok(reads < 50000);
      assert.equal(duplicates([...Array(200000).keys()].map((n) => ({ email: "u" + (n % 199999) }))).length, 1);`,
    solution: {
      "src/duplicates.js": `export function duplicates(rows) {
  const seen = new Set();
  return rows.filter((row) => seen.size === seen.add(row.email.toLowerCase()).size);
}
`,
    },
  },
];
