import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findHome } from "@compa/local/home";
import fc from "fast-check";
import { afterAll, afterEach, expect, onTestFinished, test, vi } from "vitest";
import { mutatedJson, mutatedText } from "../../../fuzz/mutate.ts";
import { runs } from "../../../fuzz/runs.ts";
import { chooseModel, chooseRoute, NoModel } from "../src/model/choose.ts";
import { hideKeys, withoutKeys } from "../src/model/keys.ts";
import { readSettings } from "../src/settings.ts";
import { ask, connect, QUICK } from "./model-client.ts";
import { startModelServer } from "./model-server.ts";

const KEYS = {
  ANTHROPIC_API_KEY: "key-of-anthropic",
  OPENAI_API_KEY: "key-of-openai",
  GEMINI_API_KEY: "key-of-google",
};
const home = findHome(mkdtempSync(join(tmpdir(), "codra-settings-")));
afterAll(() => rmSync(home.dir, { recursive: true }));
afterEach(() => vi.unstubAllEnvs());

function settingsOf(contents: string | Buffer, env = {}) {
  writeFileSync(home.codraSettings, contents);
  return readSettings(home, env);
}

test.each([
  [{}, KEYS, "anthropic claude-sonnet-5-5 https://api.anthropic.com/v1 key-of-anthropic"],
  [
    {},
    { ANTHROPIC_API_KEY: " ", GOOGLE_API_KEY: "g\r\n" },
    "google gemini-flash-latest https://generativelanguage.googleapis.com/v1beta g",
  ],
  [{ model: "o3" }, KEYS, "openai o3 https://api.openai.com/v1 key-of-openai"],
  [{ model: "openai/ft:x" }, KEYS, "openai ft:x https://api.openai.com/v1 key-of-openai"],
  [
    {},
    { ...KEYS, ANTHROPIC_BASE_URL: "https://gw.test/claude/" },
    "anthropic claude-sonnet-5-5 https://gw.test/claude/v1 key-of-anthropic",
  ],
  [
    { model: "o3" },
    { ...KEYS, ANTHROPIC_BASE_URL: "https://gw.test" },
    "openai o3 https://api.openai.com/v1 key-of-openai",
  ],
  [{ baseUrl: "http://localhost:8080" }, KEYS, "compatible default http://localhost:8080/v1 "],
  [
    { baseUrl: "http://a.test/api/v1/chat/completions", model: "openai/gpt-5" },
    KEYS,
    "compatible openai/gpt-5 http://a.test/api/v1 ",
  ],
  [
    { baseUrl: "http://a.test", model: "gpt-oss:20b" },
    { ...KEYS, CODRA_API_KEY: "own" },
    "compatible gpt-oss:20b http://a.test/v1 own",
  ],
  [
    { baseUrl: "https://api.openai.com", model: "compatible:gpt-5" },
    KEYS,
    "compatible gpt-5 https://api.openai.com/v1 key-of-openai",
  ],
  [{ baseUrl: "http://api.openai.com", model: "gpt-5" }, KEYS, "openai gpt-5 http://api.openai.com/v1 "],
  [
    { baseUrl: "https://api.openai.com.a.test", model: "gpt-5" },
    KEYS,
    "openai gpt-5 https://api.openai.com.a.test/v1 ",
  ],
])("%j chooses a format, a model, an address and a key (%#)", (settings, env, expected) => {
  const { provider, model, url, key } = chooseRoute(settings, env);
  expect([provider.name, model, url, key].join(" ")).toBe(expected);
});

test.each([
  [{}, {}, /No model is set up\. Set one of ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY.*--base-url/],
  [{ model: "gpt-5" }, { ANTHROPIC_API_KEY: "a" }, "Set OPENAI_API_KEY"],
  [{ model: "qwen3" }, KEYS, 'Who serves the model "qwen3"?'],
  [{ baseUrl: "localhost:11434" }, {}, "must start with http://"],
  [{ baseUrl: "http://me:secret@a.test" }, {}, /^The base URL may hold no password and no query\. [^:]+$/],
  [{}, { OPENAI_API_KEY: "“sk-1”" }, /^OPENAI_API_KEY holds a space[^“]+$/],
])("%j says how to set a model up (%#)", (settings, env, sentence) => {
  expect(() => chooseRoute(settings, env)).toThrow(NoModel);
  expect(() => chooseRoute(settings, env)).toThrow(sentence);
});

test.each(["claude-x", "gpt-5", "gemini-x", "qwen3"])(
  "a server of %s at a base URL gets no provider's key",
  async (name) => {
    for (const [variable, key] of Object.entries({ ...KEYS, GOOGLE_GENERATIVE_AI_API_KEY: "key-of-google" }))
      vi.stubEnv(variable, key);
    const { url, requests } = await startModelServer([{ text: "Hello" }, { status: 401 }]);
    const model = chooseModel({ baseUrl: url, model: name }, KEYS);
    expect((await ask(model).step).text).toBe("Hello");
    await expect(ask(model).step).rejects.toThrow(/wants a key .*Set CODRA_API_KEY/);
    expect(JSON.stringify(requests)).not.toContain("key-of");
  },
);

test("a redirect is not followed", async () => {
  const other = await startModelServer();
  const { model } = await connect([{ status: 307, headers: { location: `${other.url}/v1/messages` } }], {
    model: "claude-x",
  });
  await expect(ask(model).step).rejects.toThrow("redirects the request");
  expect(other.requests).toEqual([]);
});

async function listen(server = createServer()): Promise<string> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test("a server that is not running, or never answers, is named", async () => {
  const server = createServer();
  const baseUrl = await listen(server);
  await expect(ask(chooseModel({ baseUrl }, {}, { ...QUICK, silenceMs: 20 })).step).rejects.toThrow(
    "stalled, after 3 tries",
  );
  server.close().closeAllConnections();
  await expect(ask(chooseModel({ baseUrl }, {}, QUICK)).step).rejects.toThrow(
    /Cannot reach 127.*ECONNREFUSED.*after 3 tries/,
  );
});

test("requests go through the proxy, which sees no key of an https server, but loopback never does", async () => {
  for (const name of ["HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY"]) {
    for (const spelling of [name, name.toLowerCase(), `npm_config_${name.toLowerCase()}`])
      vi.stubEnv(spelling, undefined);
  }
  const plain = await startModelServer([{ text: "By proxy" }]);
  vi.stubEnv("HTTPS_PROXY", plain.url);
  expect((await ask(chooseModel({ baseUrl: "http://model.invalid" }, {})).step).text).toBe("By proxy");
  expect((await ask((await connect([{ text: "Direct" }])).model).step).text).toBe("Direct");
  expect(plain.requests.map(({ path }) => path)).toEqual(["http://model.invalid/v1/chat/completions"]);

  const tunnels: string[] = [];
  const proxy = createServer().on("connect", (request, socket) => {
    tunnels.push(`${request.url} ${request.headers.authorization}`);
    socket.end("HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n");
  });
  vi.stubEnv("HTTPS_PROXY", await listen(proxy));
  const model = chooseModel({ baseUrl: "https://model.invalid" }, { CODRA_API_KEY: "own" }, QUICK);
  await expect(ask(model).step).rejects.toThrow("The proxy wants a password");
  expect(tunnels).toEqual(["model.invalid:443 undefined"]);
});

test("keys and their copies leave the environment and any text, but a placeholder stays a word", () => {
  const env = { ...KEYS, CODRA_API_KEY: "ollama", COPY: "Bearer key-of-openai", PATH: "/opt/ollama" };
  expect(withoutKeys(env)).toEqual({ PATH: "/opt/ollama" });
  expect(hideKeys("ollama key-of-google,key-of-google", env)).toBe("ollama [key hidden],[key hidden]");
});

test("settings are optional, and are read as editors and PowerShell save them", () => {
  expect(readSettings(findHome(join(home.dir, "none")), {})).toEqual(settingsOf("// Nothing yet\n"));
  const text = '\ufeff{\r\n  // Mine\r\n  "model": "qwen3", "maxSteps": 5,\r\n}';
  for (const bytes of [text, Buffer.from(text, "utf16le"), Buffer.from(text, "utf16le").swap16()]) {
    expect(settingsOf(bytes)).toMatchObject({ model: "qwen3", maxSteps: 5, maxRepairs: 3, mcpServers: [] });
  }
});

test("MCP servers are written as other agents write them", () => {
  const mcpServers = { a: { command: "run", env: { X: "1" } }, b: { url: "https://b.test/mcp" } };
  expect(settingsOf(JSON.stringify({ mcpServers })).mcpServers).toEqual([
    { name: "a", command: "run", args: [], env: [{ name: "X", value: "1" }] },
    { name: "b", type: "http", url: "https://b.test/mcp", headers: [] },
  ]);
});

test("a flag wins over the file, and another model does not take the file's price", () => {
  const file = '{"model": "a", "baseUrl": "http://a.test", "contextSize": 8192, "price": {"input": 1, "output": 2}}';
  expect(settingsOf(file, { CODRA_BASE_URL: "http://b.test" })).toMatchObject({
    baseUrl: "http://b.test",
    contextSize: 8192,
  });
  expect(settingsOf(file, { CODRA_MODEL: "b" })).toMatchObject({
    model: "b",
    price: undefined,
    contextSize: undefined,
  });
});

test.each([
  ['{\n"model": "a"\n"maxSteps": 1}', "line 3 is not JSON (comma expected)"],
  ['{"baseURL": "x"}', '"baseURL" is not a setting (there are model, baseUrl,'],
  ['{"apiKey": "sk-1"}', '"apiKey" is not a setting, and a key belongs in the environment'],
  ['{"maxSteps": "5"}', "maxSteps must be a whole number, at least 1"],
  ['{"contextSize": 32}', "contextSize must be a whole number, at least 4096"],
  ['{"allowedHosts": ["https://a.test"]}', "allowedHosts.0 must be a host's name"],
  ['{"mcpServers": {"a": {}}}', 'mcpServers.a needs either "command" or "url"'],
  ["null", "it must be one object"],
])("%j is refused with the file's name and the cause", (contents, cause) => {
  expect(() => settingsOf(contents)).toThrow(`Cannot use ${home.codraSettings}: ${cause}`);
});

test("mutated settings are refused in a short sentence that names the file, or are fit to use", () => {
  const sample = {
    ...{ model: "qwen3", baseUrl: "http://a.test/v1", contextSize: 8192, price: { input: 1, output: 2.5 } },
    ...{ maxSteps: 5, maxTokens: 1000, maxRepairs: 0, allowedHosts: ["*.a.test", "b.test:81"] },
    mcpServers: { a: { command: "run", args: ["-v"], env: { X: "1" } }, b: { type: "sse", url: "https://b.test/mcp" } },
  };
  const texts = fc.oneof(
    mutatedJson(fc.constant(sample)).map((value) => JSON.stringify(value)),
    mutatedText(fc.constant(`// Mine\n${JSON.stringify(sample, null, 1)}`)),
  );
  const property = fc.property(texts, (text) => {
    let settings: ReturnType<typeof settingsOf>;
    try {
      settings = settingsOf(text);
    } catch (error) {
      expect(error.message).toMatch(/^Cannot use \S+codra.json: .{1,500}\. Correct it, then start again\.$/s);
      return void expect(error.message).not.toMatch(/undefined|Cannot (read|convert)|is not a function/);
    }
    const { maxSteps, maxTokens, maxRepairs, contextSize = 1, allowedHosts, mcpServers } = settings;
    expect([maxSteps, maxTokens, maxRepairs + 1, contextSize].every((n) => Number.isSafeInteger(n) && n > 0)).toBe(
      true,
    );
    expect(allowedHosts.join()).not.toMatch(/[\s/@]|\*(?!\.\w)/);
    for (const { command, url } of mcpServers) expect(command || new URL(url).host).toBeTruthy();
  });
  fc.assert(property, runs(38, 150));
});
