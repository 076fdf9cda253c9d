import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { proposedAction } from "../packages/bridge/src/acp/tool-call.ts";
import { localSite, outsideWorld, processesIn, refOf, scratchSite, startBrowser } from "./support/browser-scene.ts";

const cardOf = (showing) => proposedAction({ toolCallId: "1", ...showing }, "/").kind;

const SHOP = `<title>Shop</title><h1>Tea <em>shop</em></h1><p hidden>Unseen</p>
<table><tr><th>Tea<th>Price<tr><td>Green<td>4</table>
<form onsubmit="out.textContent = JSON.stringify([...new FormData(this).values()]); return false">
  <label>Name <input name=n value=Old></label> <input type=password name=p aria-label=Secret value=hunter2>
  <label>Size <select name=s><option>Small<option value=l>Large</select></label>
  <label><input type=checkbox name=g>Gift</label> <input type=date name=d title=Day> <button>Order</button>
</form><p id=out></p>
<button id=row onclick="out.textContent = confirm('Sure?') ? 'Deleted' : 'Kept'">Delete Ann</button>
<button onclick="row.textContent = 'Delete Bob'; alert('Sorted'); onbeforeunload = () => 'Stay'">Sort</button>
<p style="position:relative"><button>Under</button><span style="position:absolute;inset:0">Banner</span></p>
<div id=host></div><iframe style="margin-top:900px" srcdoc="<button onclick='this.after(&quot;Framed&quot;)'>In frame</button>"></iframe>
<a href=/popup target=_blank>Help</a> <a href=/file>Save</a> <a href=file:///etc/hostname>Disk</a>
<a href=chrome://version>Version</a> <a href=mailto:a@shop.test>Mail</a> <a href=editor://open>Editor</a> <input type=file title=Upload>
<button onclick="print(); out.textContent = 'Printed'">Print</button>
<script>
  host.attachShadow({ mode: "open" }).innerHTML = "<span style='cursor:pointer' onclick='this.after(1234)'>In shadow</span>";
  console.log("Fine"); for (const _ of [1, 2, 3]) console.error("No stock", { tea: 1 });
  fetch("/api"); new Worker("/worker.js"); Promise.reject(new Error("Unhandled")); missing();
</script>`;

test("the browser reads a page, acts on exactly what its card named, and keeps to the web", async () => {
  const { root, bin, site } = scratchSite();
  for (const name of ["xdg-open", "xdg-email"])
    writeFileSync(join(bin, name), `#!/bin/sh\n: > ${root}/opened`, { mode: 0o755 });
  const local = await localSite({
    "/": SHOP,
    "/worker.js": "throw new Error('In the worker')",
    "/popup":
      "<title>Help</title><script>console.error('In the popup')</script><button onclick=window.close()>Done</button>",
    "/file": (response) => response.writeHead(200, { "content-disposition": "attachment; filename=a.sh" }).end("x"),
    "/to-file": (response) => response.writeHead(302, { location: "file:///etc/hostname" }).end(),
    "/private": (response) => response.writeHead(401, { "www-authenticate": "Basic realm=x" }).end("Sign in"),
    "/long": `<canvas id=c width=1200 height=800></canvas><script>
      const noise = new ImageData(1200, 800); noise.data.forEach((_, at) => (noise.data[at] = Math.random() * 256));
      c.getContext("2d").putImageData(noise, 0, 0);
      for (let n = 0; n < 3000; n++) { document.write("<p>Row " + n); if (n < 100) console.error(n + "x".repeat(999)); }</script>`,
  });
  const browser = startBrowser(site);
  await expect(browser.call("snapshot")).rejects.toThrow("No page is open. Call browser_open.");

  const shop = await browser.call("open", { url: local });
  expect(shop.lines.slice(0, 6)).toEqual([
    "# Tea shop",
    "Tea | Price",
    "Green | 4",
    '[e1] text field "Name" = "Old"',
    '[e2] password field "Secret" filled',
    '[e3] select "Size" = "Small" of Small | Large',
  ]);
  const errors = [...shop.errors];
  const moreErrors = async () => errors.push(...(await browser.call("snapshot")).errors) && errors.join("\n");
  await expect.poll(moreErrors).toContain("In the worker");
  for (const error of [
    `console.error: No stock {tea: 1} at ${local}/:17 (3 times)`,
    "Uncaught ReferenceError: missing is not defined",
    "Uncaught (in promise) Error: Unhandled",
    `GET ${local}/api failed: 404 Not Found`,
  ]) {
    expect(errors.join("\n")).toContain(error);
  }
  expect(errors.join()).not.toMatch(/Fine|favicon/);

  const click = (words, more = {}) => browser.call("click", { ref: refOf(shop, words), ...more });
  const type = (words, text) => browser.call("type", { ref: refOf(shop, words), text });
  await type("Size", "Large");
  await type("Secret", "");
  await type("Day", "2030-12-31");
  await expect(type("Day", "soon")).rejects.toThrow("does not take that value");
  await expect(type("Upload", "/etc/hostname")).rejects.toThrow("takes no text");
  expect((await click("Gift")).text).toContain('checkbox "Gift" checked');
  const typing = await browser.prepare("type", { ref: "e1", text: "Zoë 🍵", submit: true });
  expect(typing.reads).toBeUndefined();
  expect(cardOf(typing.showing).value.name).toBe('Type into text field "Name"');
  expect(JSON.parse(cardOf(typing.showing).value.input)).toEqual({
    element: 'text field "Name"',
    page: `${local}/`,
    text: "Zoë 🍵",
    submit: true,
  });
  expect((await typing.run()).lines).toContain('["Zoë 🍵","","l","on","2030-12-31"]');

  expect((await click("Delete Ann")).text).toMatch(/confirm dialog was dismissed.*Sure\?.*Kept/s);
  expect((await click("Delete Ann", { acceptDialog: true })).lines).toContain("Deleted");
  const waiting = await browser.prepare("click", { ref: refOf(shop, "Delete Ann") });
  expect(waiting.reads).toBeUndefined();
  expect((await click("Sort")).notes).toEqual(["The page's alert dialog was accepted: Sorted"]);
  await expect(waiting.run()).rejects.toThrow("is stale");
  await expect(click("Under")).rejects.toThrow('is behind <span> "Banner"');
  expect((await click("In shadow")).lines).toContain("1234");
  expect((await click("In frame")).lines).toContain("Framed");
  expect((await click("Print")).lines).toContain("Printed");

  const until = async (first, words) => {
    let text = (await first).text;
    const seen = async () => {
      if (!text.includes(words)) text += (await browser.call("snapshot")).text;
      return text;
    };
    await expect.poll(seen).toContain(words);
  };
  await until(click("Upload"), "None can be chosen");
  await until(click("Help"), "In the popup");
  await until(browser.call("click", { ref: refOf(await browser.call("snapshot"), "Done") }), "Tea shop");
  await until(click("Save"), "A download was refused: a.sh");
  for (const link of ["Disk", "Version"]) await until(click(link), "Not allowed to load local resource");
  await until(click("Mail"), "this was blocked: mailto:a@shop.test");
  await expect(browser.call("open", { url: `${local}/to-file` })).rejects.toThrow("ERR_UNSAFE_REDIRECT");
  await expect(browser.call("open", { url: `${local}/file` })).rejects.toThrow("it is a download");
  expect((await browser.call("open", { url: `${local}/private` })).text).toContain("401 Unauthorized");

  const again = await browser.call("open", { url: local, viewport: "phone" });
  await expect(click("Order")).rejects.toThrow("is stale");
  expect((await browser.call("click", { ref: refOf(again, "In frame") })).lines).toContain("Framed");
  await until(browser.call("click", { ref: refOf(again, "Editor") }), "this was blocked: editor://open");

  const long = await browser.call("open", { url: `${local}/long` });
  expect(long.text.length).toBeLessThan(22_000);
  expect(long.errors.at(-1)).toBe("and 80 more");
  expect((await browser.call("snapshot", { fromLine: long.nextLine })).lines[0]).toBe(`Row ${long.nextLine}`);
  const picture = Buffer.from((await browser.call("screenshot")).picture.base64, "base64");
  expect(picture.toString("hex", 0, 3)).toBe("ffd8ff");
  expect(picture.length).toBeLessThanOrEqual(200_000);

  expect(browser.asked).toEqual([]);
  expect(processesIn(root)[0].command).not.toContain("--remote-debugging-port");
  await browser.kit.close();
  expect(processesIn(root)).toEqual([]);
  expect(readdirSync(join(site.store, "browser"))).toEqual([]);
  expect(readdirSync(root, { recursive: true }).filter((name) => /opened|a\.sh|Downloads/.test(name))).toEqual([]);
});

test("nothing reaches another host before a person allows it, however the page tries", async () => {
  const ways = [
    "fetch",
    "frame",
    "socket",
    "worker",
    "workerSocket",
    "shared",
    "service",
    "beacon",
    "popup",
    "link",
    "script",
    "redirect",
    "late",
    "quiet",
    "yes",
    "yesSocket",
    "given",
  ];
  const host = {
    ...Object.fromEntries(ways.map((way, index) => [way, `192.168.77.${10 + index}`])),
    linkLocal: "169.254.77.7",
  };
  const outside = await outsideWorld(Object.values(host), {
    "/": "<h1>Outside</h1>",
    "/lib.js": "document.write('From outside')",
  });
  const at = (way, scheme = "http") => `${scheme}://${host[way]}:${outside.port}/`;
  const waiting = [];
  const local = await localSite({
    "/": `<link rel=preconnect href=${at("quiet")}><iframe src=${at("frame")}></iframe><img src=${at("linkLocal")}>
      <script type=speculationrules>{"prefetch":[{"urls":["${at("quiet")}"]}]}</script>
      <button onclick="window.open('${at("popup")}')">Popup</button><script>
      fetch("${at("fetch")}?secret=1").catch(() => {}); new WebSocket("${at("socket", "ws")}"); navigator.sendBeacon("${at("beacon")}", "x");
      new Worker("/worker.js"); new SharedWorker("/shared.js"); navigator.serviceWorker.register("/service.js");
      const udp = "${host.quiet}:${outside.port}";
      new WebTransport("https://" + udp).ready.catch(() => {});
      const peer = new RTCPeerConnection({ iceServers: [{ urls: ["stun:" + udp, "turn:" + udp + "?transport=tcp"], username: "u", credential: "c" }] });
      peer.createDataChannel("x"); peer.setLocalDescription();</script>`,
    "/worker.js": `fetch("${at("worker")}"); new WebSocket("${at("workerSocket", "ws")}")`,
    "/shared.js": `fetch("${at("shared")}")`,
    "/service.js": `fetch("${at("service")}")`,
    "/link": `<a href=${at("link")}>Away</a>`,
    "/script": `<script>location = "${at("script")}"</script>`,
    "/redirect": (response) => response.writeHead(302, { location: at("redirect") }).end(),
    "/late": `<script>new EventSource("/go").onmessage = () => { fetch("${at("late")}"); fetch("/tried"); }</script>`,
    "/go": (response) => waiting.push(response),
    "/tried": (response) => waiting.push(response.end()),
    "/yes": `<script src=${at("yes")}lib.js></script><script>new WebSocket("${at("yesSocket", "ws")}")</script>`,
    "/many": Array.from({ length: 30 }, (_, n) => `<iframe src=http://host${n}.invalid/></iframe>`).join(""),
  });
  const browser = startBrowser(scratchSite().site);
  const askedHosts = () => browser.asked.map((showing) => new URL(cardOf(showing).value.url).hostname).sort();
  const expectAsked = async (...names) => {
    const wanted = names.map((name) => host[name]).sort();
    const askedSoFar = async () => {
      if (browser.asked.length < wanted.length) await browser.call("snapshot");
      return askedHosts();
    };
    await expect.poll(askedSoFar).toEqual(wanted);
    return browser.asked.splice(0);
  };

  const page = await browser.call("open", { url: local });
  const cards = await expectAsked(
    "fetch",
    "frame",
    "linkLocal",
    "socket",
    "beacon",
    "worker",
    "workerSocket",
    "shared",
    "service",
  );
  expect(cards.map(cardOf)).toContainEqual({
    case: "fetch",
    value: expect.objectContaining({ url: `${at("fetch")}?secret=1` }),
  });
  await browser.call("click", { ref: refOf(page, "Popup") });
  await expectAsked("popup");
  await browser.call("click", { ref: refOf(await browser.call("open", { url: `${local}/link` }), "Away") });
  await expectAsked("link");
  await browser.call("open", { url: `${local}/script` });
  await expectAsked("script");
  for (const _again of [1, 2]) {
    await expect(browser.call("open", { url: `${local}/redirect` })).rejects.toThrow(
      `Not allowed: GET ${at("redirect")}`,
    );
  }
  await expectAsked("redirect");

  await browser.call("open", { url: `${local}/late` });
  await expect.poll(() => waiting.length).toBe(1);
  waiting[0].writeHead(200, { "content-type": "text/event-stream" }).write("data: 1\n\n");
  await expect.poll(() => waiting.length).toBe(2);
  expect(browser.asked).toEqual([]);
  await expectAsked("late");

  expect((await browser.call("open", { url: `${local}/many` })).notes.join()).toContain("Too many hosts");
  expect(browser.asked.splice(0)).toHaveLength(10);
  expect([...outside.reached]).toEqual([]);

  browser.decide = async (name) => {
    expect([...outside.reached]).not.toContain(name);
    return name === host.yes || name === host.yesSocket;
  };
  expect((await browser.call("open", { url: `${local}/yes` })).lines).toEqual(["From outside"]);
  await expect.poll(async () => (await browser.call("snapshot")) && [...outside.upgraded]).toEqual([host.yesSocket]);
  const given = await browser.prepare("open", { url: at("given") });
  expect(given.reads).toEqual([{ kind: "fetch", url: at("given") }]);
  expect([...outside.reached].sort()).toEqual([host.yes, host.yesSocket]);
  expect((await given.run()).lines).toEqual(["# Outside"]);
});

test("a page that hangs, a crash and a cancel each end the call, and a killed agent leaves no Chrome", async () => {
  const { root, site } = scratchSite();
  let isWaitedFor = false;
  const local = await localSite({
    "/": "<button onclick='for (;;);'>Spin</button>",
    "/never": () => (isWaitedFor = true),
  });
  const browser = startBrowser(site);
  const kill = (isIt) =>
    processesIn(root)
      .filter(({ command }) => isIt(command))
      .map(({ pid }) => process.kill(pid, "SIGKILL"));

  const spin = await browser.prepare("click", { ref: refOf(await browser.call("open", { url: local }), "Spin") });
  browser.limits.patienceMs = 500;
  await expect(spin.run()).rejects.toThrow("No answer came for 0.5 s");
  browser.limits.patienceMs = 60_000;

  const openNever = async (signal = undefined) => {
    isWaitedFor = false;
    const failure = browser.call("open", { url: `${local}/never` }, signal).catch((error) => error.message);
    await expect.poll(() => isWaitedFor).toBe(true);
    return { failure };
  };
  const crashing = await openNever();
  kill((command) => command.includes("--remote-debugging-pipe") && !command.includes("--type="));
  expect(await crashing.failure).toContain("Chrome ended");

  const cancel = new AbortController();
  const cancelled = await openNever(cancel.signal);
  cancel.abort(new Error("Cancelled"));
  expect(await cancelled.failure).toBe("Cancelled");

  await browser.call("open", { url: local });
  kill((command) => command.includes("--type=renderer"));
  await expect.poll(() => browser.call("snapshot").catch((error) => error.message)).toContain("The page crashed");
  await browser.kit.close();
  expect(processesIn(root)).toEqual([]);

  const kit = join(import.meta.dirname, "../packages/agent/src/tools/browser/kit.ts");
  const script = `const [open] = (await import(${JSON.stringify(kit)})).browserKit(JSON.parse(process.env.SITE)).tools;
    await (await open.prepare({ url: "${local}" })).run({ signal: new AbortController().signal });
    console.log("open");`;
  const agent = spawn(process.execPath, ["--import", "tsx", "--input-type=module", "-e", script], {
    env: { ...process.env, SITE: JSON.stringify(site) },
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void agent.kill("SIGKILL"));
  await Promise.race([once(agent.stdout, "data"), once(agent, "exit")]);
  expect(processesIn(root)).not.toEqual([]);
  agent.kill("SIGKILL");
  await expect.poll(() => processesIn(root)).toEqual([]);
  expect(existsSync(join(site.env.HOME, ".config/chromium"))).toBe(false);
});
