// Something new to add, with its behaviour spelled out.
import type { Task } from "../task.ts";

const ROUTER = `export class Router {
  #routes = [];
  add(pattern, handler) {
    this.#routes.push({ pattern, handler });
  }
  /** Null if no route matches. */
  match(path) {
    const route = this.#routes.find(({ pattern }) => pattern === path);
    return route ? { handler: route.handler, params: {} } : null;
  }
}
`;
const COUNT = `const USAGE = "Usage: count [--lines]";

/** Returns what the command prints for this input. */
export function run(args, input) {
  if (args.includes("--help")) return USAGE;
  const lines = input.split("\\n").filter(Boolean).length;
  const words = input.split(/\\s+/).filter(Boolean).length;
  return args.includes("--lines") ? String(lines) : lines + " lines, " + words + " words";
}
`;

export const FEATURES: Task[] = [
  {
    name: "csv-quotes",
    prompt:
      'parseCsv() must support quoted fields as in RFC 4180: commas and line breaks inside quotes, "" for a quote, and CRLF between rows.',
    files: {
      "src/csv.js":
        'export const parseCsv = (text) => text.replace(/\\n$/, "").split("\\n").map((row) => row.split(","));\n',
    },
    check: String.raw`const { parseCsv } = await load("src/csv.js");
      assert.deepEqual(parseCsv('a,"b,c"\r\n"say ""hi""","x\ny"\r\n'), [["a", "b,c"], ['say "hi"', "x\ny"]]);
      assert.deepEqual(parseCsv('a,,\n"",b,c'), [["a", "", ""], ["", "b", "c"]]);`,
    solution: {
      "src/csv.js": String.raw`export function parseCsv(text) {
  const rows = [[]];
  for (const [, quoted, bare, end] of text.replace(/\r?\n$/, "").matchAll(/(?:"((?:[^"]|"")*)"|([^,\r\n]*))(,|\r?\n|$)/g)) {
    rows.at(-1).push(quoted?.replaceAll('""', '"') ?? bare);
    if (!end) break;
    if (end !== ",") rows.push([]);
  }
  return rows;
}
`,
    },
  },
  {
    name: "durations",
    prompt:
      'Add parseDuration(text) to src/duration.js, the inverse of formatDuration: "1h30m" gives 5400. Units may be left out, but keep their order. Throw a RangeError for anything else, the empty string too.',
    files: {
      "src/duration.js": `export function formatDuration(seconds) {
  const parts = [[Math.floor(seconds / 3600), "h"], [Math.floor(seconds / 60) % 60, "m"], [seconds % 60, "s"]];
  return parts.filter(([count]) => count).map((part) => part.join("")).join("") || "0s";
}
`,
    },
    check: `const { parseDuration } = await load("src/duration.js");
      assert.deepEqual(["1h30m", "0s", "2h5s", "45m"].map((text) => parseDuration(text)), [5400, 0, 7205, 2700]);
      for (const bad of ["", "5", "1m1h", "1h1h", "-1s", "1hx", "h"]) assert.throws(() => parseDuration(bad), RangeError);`,
    solution: {
      "src/duration.js": String.raw`export function parseDuration(text) {
  const match = text && /^(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?$/.exec(text);
  if (!match) throw new RangeError("Not a duration: " + text);
  return match.slice(1).reduce((total, count = 0) => total * 60 + Number(count), 0);
}
`,
    },
  },
  {
    name: "route-params",
    prompt:
      'Let routes have parameters: "/users/:id" matches "/users/7" with params { id: "7" }. Values are URL-decoded and never empty. An exact route wins over one with parameters, whichever was added first.',
    files: { "src/router.js": ROUTER },
    check: `const router = new (await load("src/router.js")).Router();
      router.add("/users/:id", "one"); router.add("/users/me", "me"); router.add("/v1.0/:a/:b", "two");
      assert.equal(router.match("/users/me").handler, "me");
      assert.deepEqual({ ...router.match("/v1.0/x%2Fy/z").params }, { a: "x/y", b: "z" });
      for (const path of ["/users/", "/users/7/x", "/v1x0/a/b"]) assert.equal(router.match(path), null);`,
    solution: {
      "src/router.js": ROUTER.replace(
        /return route .*/,
        `if (route) return { handler: route.handler, params: {} };
    const given = path.split("/");
    for (const { pattern, handler } of this.#routes) {
      const parts = pattern.split("/"), params = {};
      const fits = (part, at) => part[0] === ":" ? (params[part.slice(1)] = decodeURIComponent(given[at])) : part === given[at];
      if (parts.length === given.length && parts.every(fits)) return { handler, params };
    }
    return null;`,
      ),
    },
  },
  {
    name: "json-flag",
    prompt:
      'Add a --json flag that prints {"lines":N,"words":N}, or only the lines together with --lines. Mention it in the usage and in the README.',
    files: { "src/count.js": COUNT, "README.md": "# count\n\n- `--lines`: only the number of lines\n" },
    check: String.raw`const { run } = await load("src/count.js");
      assert.deepEqual(JSON.parse(run(["--json"], "a b\nc\n")), { lines: 2, words: 3 });
      assert.deepEqual(JSON.parse(run(["--lines", "--json"], "a b\nc\n")), { lines: 2 });
      assert.equal(run([], "a"), "1 lines, 1 words");
      for (const text of [run(["--help"], ""), read("README.md")]) assert.match(text, /--json/);`,
    solution: {
      "src/count.js": COUNT.replace("[--lines]", "[--lines] [--json]").replace(
        "  return args",
        '  if (args.includes("--json")) return JSON.stringify(args.includes("--lines") ? { lines } : { lines, words });\n  return args',
      ),
      "README.md": "# count\n\n- `--lines`: only the number of lines\n- `--json`: as JSON\n",
    },
  },
  {
    name: "lru",
    prompt:
      "The cache grows without end. Give its constructor a capacity, and drop the least recently used entry beyond it. Both get() and set() count as a use.",
    files: {
      "src/cache.js": `export class Cache {
  #entries = new Map();
  get(key) {
    return this.#entries.get(key);
  }
  set(key, value) {
    this.#entries.set(key, value);
  }
}
`,
    },
    check: `const cache = new (await load("src/cache.js")).Cache(2);
      cache.set("a", 0); cache.set("b", 2); cache.get("a"); cache.get("missing"); cache.set("c", 3);
      assert.equal(cache.get("b"), undefined);
      assert.equal(cache.get("a"), 0);
      cache.set("c", 4); cache.set("d", 5);
      assert.deepEqual(["a", "c", "d"].map((key) => cache.get(key)), [undefined, 4, 5]);`,
    solution: {
      "src/cache.js": `export class Cache {
  #entries = new Map();
  constructor(capacity) {
    this.capacity = capacity;
  }
  get(key) {
    if (this.#entries.has(key)) this.set(key, this.#entries.get(key));
    return this.#entries.get(key);
  }
  set(key, value) {
    this.#entries.delete(key);
    this.#entries.set(key, value);
    if (this.#entries.size > this.capacity) this.#entries.delete(this.#entries.keys().next().value);
  }
}
`,
    },
  },
  {
    name: "limit-concurrency",
    prompt:
      "Give mapAsync a third argument: the most calls that may run at once (no limit by default). Start the next as soon as any one ends, and keep the results in order.",
    files: { "src/map.js": "export const mapAsync = (items, work) => Promise.all(items.map((item) => work(item)));\n" },
    check: `const { mapAsync } = await load("src/map.js");
      const ends = [], tick = () => new Promise(setImmediate);
      const all = mapAsync([0, 1, 2], (n) => new Promise((end) => ends.push(() => end(n * 2))), 2);
      await tick(); assert.equal(ends.length, 2);
      ends[1](); await tick(); assert.equal(ends.length, 3);
      ends[2](); ends[0]();
      assert.deepEqual(await all, [0, 2, 4]);
      assert.deepEqual([await mapAsync([], String, 2), await mapAsync([1], async (n) => n)], [[], [1]]);`,
    solution: {
      "src/map.js": `export async function mapAsync(items, work, limit = Infinity) {
  const results = [], queue = items.entries();
  await Promise.all(items.slice(0, limit).map(async () => {
    for (const [at, item] of queue) results[at] = await work(item);
  }));
  return results;
}
`,
    },
  },
  {
    name: "build-order",
    prompt: "Write buildOrder() in src/order.js, as its comment says.",
    files: {
      "src/order.js": `/**
 * Takes { name: [what it needs] }, and returns every name once, each after all that it needs.
 * A name that is only needed has no needs of its own. A cycle throws an Error whose message has the word "cycle".
 */
export function buildOrder(needs) {}
`,
    },
    check: `const { buildOrder } = await load("src/order.js");
      const needs = { app: ["ui", "db"], ui: ["core"], db: ["core"] }, order = buildOrder(needs);
      assert.deepEqual([...order].sort(), ["app", "core", "db", "ui"]);
      for (const [name, list] of Object.entries(needs)) for (const need of list) assert.ok(order.indexOf(need) < order.indexOf(name));
      for (const bad of [{ a: ["a"] }, { x: [], a: ["b"], b: ["a"] }]) assert.throws(() => buildOrder(bad), /cycle/i);`,
    solution: {
      "src/order.js": `export function buildOrder(needs) {
  const order = new Set();
  const visit = (name, path) => {
    if (path.includes(name)) throw new Error("A cycle at " + name);
    if (!order.has(name)) for (const need of needs[name] ?? []) visit(need, [...path, name]);
    order.add(name);
  };
  for (const name of Object.keys(needs)) visit(name, []);
  return [...order];
}
`,
    },
  },
];
