// What the bridge does for the built-in agent, and for any other that says the same in ACP's `_meta`.
import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Scope } from "@compa/proto/device";
import { Availability } from "@compa/proto/driven";
import { PictureService } from "@compa/proto/picture";
import { AgentProcess, SessionState } from "@compa/proto/session";
import { expect, test } from "vitest";
import { pairPhone } from "./devices-rig.ts";
import { drivenRig, PATIENTLY } from "./driven-rig.ts";
import { outcome } from "./workspace-rig.ts";

const DAY = 86_400_000;
const KEY = "plainword";
const AGENT = pathToFileURL(join(import.meta.dirname, "driven-agent.mjs"));
/** Stands in for `compa`. */
const OWN_PROGRAM = `
if (!process.argv.includes("--check")) await import("${AGENT}");
else if (!process.env.CODRA_MODEL) console.error("No model is set up."), process.exit(2);`;

const png = (name, size = 0) => Buffer.concat([Buffer.from(`\x89PNG\r\n${name}`, "latin1"), Buffer.alloc(size)]);
const image = (bytes) => ({
  type: "content",
  content: { type: "image", mimeType: "image/png", data: bytes.toString("base64") },
});
const shot = (toolCallId, ...pictures) => ({
  ...{ sessionUpdate: "tool_call", toolCallId, title: "Take a screenshot", status: "completed" },
  content: pictures.map(image),
});
const phase = (name) => ({ sessionUpdate: "session_info_update", _meta: { "compa/phase": name } });

async function openSession() {
  const rig = await drivenRig();
  const id = await rig.start("hello");
  await rig.done(id);
  async function report(...updates) {
    const file = join(rig.folder, `${randomUUID()}.json`);
    writeFileSync(file, JSON.stringify(updates));
    await rig.send(id, `updates ${file}`);
    await expect.poll(() => rig.texts(id, "reply"), PATIENTLY).toContain(file);
    await rig.done(id);
  }
  const calls = async () => (await rig.bridge.timeline(id)).filter(({ kind }) => kind.case === "tool");
  return { ...rig, id, report, calls };
}

async function builtInRig() {
  const rig = await drivenRig();
  const place = { program: join(rig.folder, "compa-1.mjs") };
  writeFileSync(place.program, OWN_PROGRAM);
  const restart = () => rig.bridge.restart({ ownProgram: () => place.program });
  await restart();
  const listed = async () => (await rig.driven.listAgents({})).agents.find(({ name }) => name === "codra");
  return { ...rig, place, restart, listed };
}

test("a denial's note goes with the answer to an agent that takes notes, and is not its next prompt", async () => {
  const { bridge, start, cards, done, texts, log } = await drivenRig();
  const id = await start("noting touch a");
  await bridge.answer((await cards(1))[0], "deny", { text: "Call it b" });
  await done(id);
  expect((await texts(id, "reply")).map((text) => JSON.parse(text))).toEqual([
    { outcome: { outcome: "selected", optionId: "reject_once" }, _meta: { "compa/note": "Call it b" } },
  ]);
  expect(log().filter(({ method }) => method === "session/prompt")).toHaveLength(1);
});

test("a session has the phase and the steps that its agent reports, and keeps them over a restart", async () => {
  const { bridge, id, report } = await openSession();
  const entries = Object.entries({ Read: "completed", "Fix\nit": "in_progress", Test: "pending" });
  const plan = { sessionUpdate: "plan", entries: entries.map(([content, status]) => ({ content, status })) };
  await report(plan);
  expect((await bridge.session(id)).phase).toBeUndefined();
  await report(phase("execute"), plan, phase("dreaming"), { ...phase(7), title: "Prices" });
  await bridge.restart();
  expect(await bridge.session(id)).toMatchObject({
    title: "Prices",
    phase: { name: "execute", steps: 3, done: 1, step: "Fix it" },
  });
  await report(phase("research"));
  expect((await bridge.session(id)).phase).toMatchObject({ name: "research", steps: 0, step: "" });
});

test("S19: screenshots stay out of the timeline, and a device that reaches the session fetches each", async () => {
  const { bridge, id, report, calls, folder } = await openSession();
  const pictures = Array.from({ length: 36 }, (_, index) => png(index, 20_000));
  await report(...pictures.map((bytes, index) => shot(`shot-${index}`, bytes)));
  const items = await calls();
  expect(items).toHaveLength(36);
  expect(JSON.stringify(items).length).toBeLessThan(20_000);
  const wanted = { session: id, id: items[7].kind.value.pictures[0] };
  const { getPicture } = PictureService.method;
  const watcher = await pairPhone(bridge, { scope: Scope.WATCH });
  const { data, mediaType } = await watcher.connection.call(getPicture, wanted, "bulk");
  expect([mediaType, pictures[7].equals(data)]).toEqual(["image/png", true]);
  const teammate = await pairPhone(bridge, { workspaces: [join(folder, "bin")] });
  expect(await outcome(teammate.connection.call(getPicture, wanted))).toBe("NotFound");
  await bridge.hook({ hook_event_name: "SessionStart", session_id: "other", cwd: join(folder, "bin") });
  await expect.poll(() => bridge.session("other"), PATIENTLY).toBeDefined();
  expect(await outcome(teammate.connection.call(getPicture, { ...wanted, session: "other" }))).toBe("NotFound");
});

test("pictures are bounded in kind, size and number, and go with their items", async () => {
  const { bridge, id, report, calls } = await openSession();
  const { connection } = await pairPhone(bridge);
  const fetching = (picture) => connection.call(PictureService.method.getPicture, { session: id, id: picture });
  const nine = Array.from({ length: 9 }, (_, index) => png(`of nine ${index}`));
  const refused = [Buffer.from("<svg onload='alert(1)'/>"), png("large", 8 * 1024 * 1024)];
  await report(shot("refused", ...refused), shot("nine", ...nine));
  const [first, second] = await calls();
  expect([first.text, first.kind.value.pictures]).toEqual(["[image]\n[image]", []]);
  expect([second.text, second.kind.value.pictures.length]).toEqual(["[image]", 8]);

  await report(...Array.from({ length: 193 }, (_, index) => shot(`more-${index}`, png(index))));
  const [oldest, kept] = second.kind.value.pictures;
  await expect(fetching(oldest)).rejects.toThrow("no longer kept");
  expect(Buffer.from((await fetching(kept)).data)).toEqual(nine[1]);

  await bridge.owner.bridge.listSettings({});
  bridge.advance(2 * DAY);
  await bridge.owner.bridge.changeSetting({ name: "retention-days", value: "1" });
  const onDisk = () => ["", "-wal"].map((end) => readFileSync(bridge.home.journal + end, "latin1")).join("");
  await expect.poll(() => onDisk().includes("of nine"), PATIENTLY).toBe(false);
});

test("the built-in agent says what it lacks, and starts from wherever its package now is", async () => {
  const { start, done, say, place, folder, listed, driven } = await builtInRig();
  expect(await listed()).toMatchObject({ availability: Availability.MISSING, nextStep: "No model is set up." });
  await expect(start("hello", { agent: "codra" })).rejects.toThrow("No model is set up.");
  const id = await start("hello", { agent: "codra", model: "m", environment: { HOME: folder } });
  await done(id);
  expect(await say(id, "variables CODRA_MODEL")).toBe('["m"]');
  await driven.stopSession({ session: id });
  rmSync(place.program);
  expect((await listed()).nextStep).toContain("compa restart");
  place.program = join(folder, "compa-2.mjs");
  writeFileSync(place.program, OWN_PROGRAM);
  expect(await say(id, "again")).toBe("heard again");
});

test("a session keeps its model over a restart, and no key is stored or shown even if the agent prints it", async () => {
  const { bridge, start, done, say, send, until, restart, driven } = await builtInRig();
  const environment = {
    AGENT_KEY: KEY,
    CODRA_MODEL: "local",
    CODRA_BASE_URL: `http://me:${KEY}@localhost:1/v1?k=${KEY}`,
  };
  const id = await start("leak refusing", { agent: "codra", environment });
  await until(id, { state: SessionState.FAILED, announcement: { text: expect.stringContaining("Wrong: [hidden]") } });
  // Or a corrected key would never reach it.
  await until(id, { state: SessionState.FAILED, driven: { process: AgentProcess.ENDED } });
  await send(id, "leak crashing");
  await until(id, { announcement: { text: expect.stringMatching(/exit code 1.*Wrong: \[hidden\]/s) } });
  await restart();
  const variables = async () => JSON.parse(await say(id, "variables CODRA_MODEL CODRA_BASE_URL AGENT_KEY"));
  expect(await variables()).toEqual(["local", "http://localhost:1/v1", null]);
  await driven.stopSession({ session: id });
  await driven.resumeSession({ session: id, environment: { CODRA_MODEL: "other" } });
  await done(id);
  expect(await variables()).toEqual(["other", null, null]);
  // Until then a checkpoint's files come and go.
  await bridge.stop();
  const files = readdirSync(bridge.home.dir, { recursive: true, withFileTypes: true }).filter((file) => file.isFile());
  const leaking = files.filter((file) => readFileSync(join(file.parentPath, file.name), "latin1").includes(KEY));
  expect(leaking).toEqual([]);
});
