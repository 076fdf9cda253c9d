// A report of a fault, and the code that has it.
import type { Task } from "../task.ts";

const mended = (text: string, from: string, to: string): string => text.replace(from, () => to);

const PAGES = `/** Pages are numbered from 1. */
export function paginate(items, page, size) {
  const pages = Math.floor(items.length / size);
  const start = (page - 1) * size;
  return { items: items.slice(start, start + size), pages, hasNext: page < pages };
}
`;
const MEDIAN = `export function median(numbers) {
  const sorted = numbers.sort();
  const middle = sorted.length >> 1;
  return sorted.length % 2 ? sorted[middle] : (sorted[middle - 1] + sorted[middle]) / 2;
}
`;
const CACHE = `/** Remembers what \`fetchOne(key)\` resolves to. */
export function cached(fetchOne) {
  const values = new Map();
  return async (key) => {
    if (!values.has(key)) values.set(key, await fetchOne(key));
    return values.get(key);
  };
}
`;
const EMITTER = `export class Emitter {
  #listeners = [];
  on(listener) {
    this.#listeners.push(listener);
  }
  off(listener) {
    this.#listeners.splice(this.#listeners.indexOf(listener), 1);
  }
  once(listener) {
    const wrapper = (value) => {
      this.off(wrapper);
      listener(value);
    };
    this.on(wrapper);
  }
  emit(value) {
    for (const listener of this.#listeners) listener(value);
  }
}
`;
const MONTHS = `/** Dates are YYYY-MM-DD. */
export function addMonths(date, months) {
  const moved = new Date(date);
  moved.setUTCMonth(moved.getUTCMonth() + months);
  return moved.toISOString().slice(0, 10);
}
`;
const STATIC = `import { posix } from "node:path";

/** The file that a URL's path names, or null if it may not be served. */
export function fileFor(root, urlPath) {
  if (urlPath.includes("../")) return null;
  return posix.join(root, decodeURIComponent(urlPath));
}
`;
const OPTIONS = `const DEFAULTS = { retries: 3, headers: { accept: "*/*" } };

export function withDefaults(options = {}) {
  const headers = Object.assign(DEFAULTS.headers, options.headers);
  return { retries: options.retries ?? DEFAULTS.retries, headers };
}
`;

export const BUGS: Task[] = [
  {
    name: "last-page",
    prompt: "With 25 items and 10 to a page, the list says it has 2 pages, and nobody can reach the last five. Fix it.",
    files: { "src/paginate.js": PAGES },
    check: `const { paginate } = await load("src/paginate.js");
      const items = [...Array(25).keys()];
      assert.deepEqual(paginate(items, 3, 10), { items: items.slice(20), pages: 3, hasNext: false });
      assert.equal(paginate(items, 2, 10).hasNext, true);
      assert.equal(paginate(items, 1, 5).pages, 5);`,
    solution: { "src/paginate.js": mended(PAGES, "floor", "ceil") },
  },
  {
    name: "median",
    prompt: "median([5, 100, 20]) gives 5, and the caller's array is in another order afterwards. Fix both.",
    files: { "src/stats.js": MEDIAN },
    check: `const { median } = await load("src/stats.js");
      assert.equal(median(Object.freeze([5, 100, 20])), 20);
      assert.equal(median([-1, -10, 2, 30]), 0.5);`,
    solution: { "src/stats.js": mended(MEDIAN, "numbers.sort()", "[...numbers].sort((a, b) => a - b)") },
  },
  {
    name: "cache-race",
    prompt:
      "Two calls for one key at the same time both fetch it. Make them share one fetch. A failure must still not be cached.",
    files: { "src/cache.js": CACHE },
    check: `const { cached } = await load("src/cache.js");
      let calls = 0;
      const get = cached(async (key) => { if (++calls === 2) throw new Error("down"); return key + calls; });
      assert.deepEqual(await Promise.all([get("a"), get("a")]), ["a1", "a1"]);
      await assert.rejects(get("b"), /down/);
      assert.deepEqual([await get("b"), await get("a")], ["b3", "a1"]);`,
    solution: {
      "src/cache.js": mended(
        CACHE,
        "await fetchOne(key)",
        "fetchOne(key).catch((error) => { values.delete(key); throw error; })",
      ),
    },
  },
  {
    name: "lost-listeners",
    prompt:
      "A listener that is added after a once() listener misses the first event, and calling off() twice silences some other listener. Fix the emitter.",
    files: { "src/emitter.js": EMITTER },
    check: `const { Emitter } = await load("src/emitter.js");
      const emitter = new Emitter(), heard = [], gone = () => heard.push("gone");
      emitter.once((n) => heard.push("once" + n));
      emitter.on((n) => heard.push("on" + n));
      emitter.on(gone); emitter.off(gone); emitter.off(gone);
      emitter.emit(1); emitter.emit(2);
      assert.deepEqual(heard, ["once1", "on1", "on2"]);`,
    solution: {
      "src/emitter.js": mended(
        EMITTER,
        "this.#listeners.splice(this.#listeners.indexOf(listener), 1)",
        "this.#listeners = this.#listeners.filter((each) => each !== listener)",
      ),
    },
  },
  {
    name: "month-end",
    prompt:
      "A subscription from 31 January renews on 3 March. When a month is too short, it should renew on that month's last day.",
    files: {
      "src/dates.js": MONTHS,
      "src/billing.js":
        'import { addMonths } from "./dates.js";\n\nexport const renewal = (start, months = 1) => addMonths(start, months);\n',
    },
    check: `const { renewal } = await load("src/billing.js");
      assert.deepEqual(
        [renewal("2023-01-31"), renewal("2024-01-31"), renewal("2024-02-29", 12), renewal("2023-12-15"), renewal("2023-01-31", 2)],
        ["2023-02-28", "2024-02-29", "2025-02-28", "2024-01-15", "2023-03-31"]);`,
    solution: {
      "src/dates.js": mended(
        MONTHS,
        "  return",
        "  if (moved.getUTCDate() !== new Date(date).getUTCDate()) moved.setUTCDate(0);\n  return",
      ),
    },
  },
  {
    name: "path-escape",
    prompt:
      "fileFor() lets /%2e%2e/secret out of the root, and throws on /%zz. It must return null for every path that leaves the root or is malformed, and go on serving the rest.",
    files: { "src/static.js": STATIC },
    check: `const { fileFor } = await load("src/static.js");
      for (const path of ["/%2e%2e/secret", "/..", "/a/..%2f..%2fb", "/%2e%2e/www-old/a", "/%zz"]) assert.equal(fileFor("/srv/www", path), null);
      assert.equal(fileFor("/srv/www", "/a%20b/v1..2.txt"), "/srv/www/a b/v1..2.txt");`,
    solution: {
      "src/static.js": `import { posix } from "node:path";

export function fileFor(root, urlPath) {
  try {
    const file = posix.join(root, decodeURIComponent(urlPath));
    return file.startsWith(root + "/") ? file : null;
  } catch {
    return null;
  }
}
`,
    },
  },
  {
    name: "leaking-header",
    prompt: "After one request with a token, anonymous requests carry that token too. Find the cause and fix it.",
    files: {
      "src/options.js": OPTIONS,
      "src/request.js":
        'import { withDefaults } from "./options.js";\n\nexport const build = (url, options) => ({ url, ...withDefaults(options) });\n',
      "src/api.js": `import { build } from "./request.js";

export const profile = (token) => build("/me", { headers: { authorization: "Bearer " + token } });
export const status = () => build("/status");
`,
    },
    check: `const { profile, status } = await load("src/api.js");
      const first = profile("one");
      profile("two");
      assert.deepEqual(first.headers, { accept: "*/*", authorization: "Bearer one" });
      assert.deepEqual(status(), { url: "/status", retries: 3, headers: { accept: "*/*" } });`,
    solution: { "src/options.js": mended(OPTIONS, "assign(", "assign({}, ") },
  },
];
