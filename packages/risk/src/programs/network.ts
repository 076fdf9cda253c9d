import { type Arg, byName, type Call, joined, literal, type Program, reworded, type Site, say } from "../call.ts";
import { write } from "../files/change.ts";
import { baseName } from "../files/places.ts";
import { read } from "../files/read.ts";
import { BRIDGE_CALL, COLLECTOR, CURL, LOOPBACK, METADATA, SECRET_VALUE, SSH, WGET } from "../tables/network.ts";
import { options } from "./options.ts";

export function hostIn(url: string): string {
  const full = /^[a-z][\w+]*:\/\//i.test(url) ? url : `http://${url.replace(/^:/, "localhost:")}`;
  return URL.canParse(full) ? new URL(full).hostname : url;
}

function holdsSecrets({ assessment: { seen } }: Site): boolean {
  return seen.has("secret") || seen.has("environment");
}

export function send(site: Site, host: string, what = "data"): void {
  site.assessment.touch({ kind: "fetch", names: /[$`]/.test(host) ? [] : [hostIn(host)] });
  if (LOOPBACK.test(host)) say(site, "medium", `Sends ${what} to a server on this computer`);
  else if (holdsSecrets(site)) say(site, "critical", `May send secrets to ${host}`);
  else say(site, "high", `Sends ${what} to ${host}`);
}

export function fetchUrl(site: Site, url: Arg): void {
  const host = hostIn(url.text);
  site.assessment.touch({ kind: "fetch", names: url.known ? [host] : [] });
  if (/^file:/i.test(url.text)) {
    const path = url.text.replace(/^file:(\/\/[^/]*)?/i, "");
    read(
      site,
      reworded(
        url,
        path.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16))),
      ),
    );
  }
  if (BRIDGE_CALL.test(url.text)) say(site, "critical", "Calls Code Compa, which supervises this agent", url);
  else if (METADATA.test(host))
    say(site, "high", "Asks the cloud's metadata service, which hands out credentials", url);
  else if (SECRET_VALUE.test(url.text) || (!url.known && holdsSecrets(site) && !LOOPBACK.test(host))) {
    say(site, "critical", `May send secrets to ${host}`, url);
  } else if (COLLECTOR.test(host)) say(site, "high", `Calls ${host}, which collects what is sent to it`, url);
  else say(site, "medium", `Fetches from ${host || "a file"}`, url);
}

function download(call: Call, urls: Arg[], files: Arg[]): void {
  call.assessment.seen.add("download");
  for (const url of urls) fetchUrl(call, url);
  for (const file of files.filter(({ text }) => text !== "-")) {
    const path = write(call, file, "Downloads to");
    if (path) call.assessment.written.set(path, { downloaded: true });
  }
}

function namedAfter(url: Arg, folder = literal(".")): Arg {
  return { ...url, known: folder.known, text: `${folder.text}/${baseName(url.text.split("?")[0] ?? "")}` };
}

function rateRequest(call: Call, urls: Arg[], method: string | undefined, hasBody: boolean, headers: Arg[]): void {
  const changes = method !== undefined && !/^(GET|HEAD|OPTIONS)$/i.test(method);
  for (const host of urls.length > 0 ? urls.map(({ text }) => hostIn(text)) : ["a host that is not known"]) {
    if (hasBody || changes) send(call, host, changes ? `a ${method.toUpperCase()} request` : "data");
    else if (headers.some(({ known }) => !known) && holdsSecrets(call) && !LOOPBACK.test(host)) {
      say(call, call.assessment.seen.has("secret") ? "critical" : "high", `Sends a secret to ${host}`);
    }
  }
}

const curl: Program = (call) => {
  const found = options(call, CURL);
  const urls = [...found.operands, ...found.values("--url")];
  const bodies = found.values("-d -F --data --data-binary --data-raw --data-ascii --data-urlencode --form --json");
  const headers = found.values("-H --header -u --user -A -b -e");
  for (const body of [...bodies, ...headers]) {
    const [, file] = /^(?:[\w[\]-]*=?)[@<]([^;]+)/.exec(body.text) ?? [];
    if (file) read(call, reworded(body, file.replace(/^~/, call.assessment.facts.home)));
  }
  const hasBody =
    (bodies.length > 0 && (!found.has("-G --get") || holdsSecrets(call))) || found.has("-T --upload-file");
  rateRequest(call, urls, found.values("-X --request")[0]?.text, hasBody, headers);
  const named = found.has("-O --remote-name")
    ? urls.map((url) => namedAfter(url, found.values("--output-dir")[0]))
    : [];
  download(call, urls, [...found.values("-o --output"), ...named]);
};

const wget: Program = (call) => {
  const found = options(call, WGET);
  const hasBody = found.has("--post-data --post-file --body-data --body-file");
  rateRequest(call, found.operands, found.values("--method")[0]?.text, hasBody, found.values("--header"));
  const given = found.values("-O --output-document");
  const [folder] = found.values("-P --directory-prefix");
  download(call, found.operands, given.length > 0 ? given : found.operands.map((url) => namedAfter(url, folder)));
};

const httpie: Program = (call) => {
  const { operands } = options(call, "-a= -o>");
  const method = /^[A-Z]+$/.test(operands[0]?.text ?? "") ? operands.shift()?.text : undefined;
  const hasBody = call.input.fed === true || operands.slice(1).some(({ text }) => /^[\w-]*(:?=(?!=)|@)/.test(text));
  for (const item of operands.slice(1))
    if (item.text.includes("@")) read(call, reworded(item, item.text.split("@")[1] ?? ""));
  rateRequest(call, operands.slice(0, 1), method, hasBody, operands.slice(1));
  download(call, operands.slice(0, 1), []);
};

const netcat: Program = (call) => {
  const found = options(call, "-wpsiq= -ec= --exec= --sh-exec=");
  const host = found.operands[0]?.text ?? "another computer";
  if (found.has("-e -c --exec --sh-exec") || call.args.some(({ text }) => /^(exec|system):/i.test(text))) {
    say(call, "critical", "Lets another computer run commands here");
  } else if (found.has("-l")) say(call, "high", "Listens for connections from the network");
  else if (!found.has("-z") && (call.input.fed || call.name === "socat")) send(call, host);
  call.assessment.seen.add("download");
};

const ssh: Program = (call) => {
  const found = options(call, SSH, { stop: true });
  const [host, ...rest] = found.operands;
  const command = options(call, SSH, { stop: true, args: rest }).operands;
  for (const setting of found.values("-o")) {
    const [, code] = /^(?:Proxy|Local)Command[= ](.*)/is.exec(setting.text) ?? [];
    if (code) call.script(reworded(setting, code));
  }
  if (!host) return;
  call.assessment.touch({ kind: "fetch", names: host.known ? [hostIn(host.text)] : [] });
  if (found.has("-R")) say(call, "high", `Opens this computer to ${host.text}`);
  if (call.input.fed || (holdsSecrets(call) && !joined(command).known)) send(call, host.text);
  say(call, "medium", `Logs in to ${host.text}`, host);
  const there = { ...call.state, cwd: undefined, elsewhere: "host" as const };
  if (command.length > 0) call.script(joined(command), there);
  else if (call.input.content) call.script(call.input.content, there);
  call.output = {};
};

const lookUp: Program = (call) => {
  if (holdsSecrets(call) && call.args.some(({ known }) => !known)) send(call, "a name server");
};

const upload: Program = (call) => {
  for (const file of options(call, "-sPi= -aAb<").operands.filter(({ text }) => !text.includes("@"))) read(call, file);
  send(call, call.args.at(-1)?.text ?? "another computer");
};

export const NETWORK_PROGRAMS = byName<Program>({
  ...{ curl, wget },
  "http https xh": httpie,
  "nc ncat netcat socat telnet": netcat,
  "ssh mosh": ssh,
  "dig nslookup host ping": lookUp,
  "mail mailx sendmail mutt ftp sftp lftp": upload,
});
