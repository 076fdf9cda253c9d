import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { type Call, type Plan, type Service, serviceEnvironment } from "./definition.ts";

function word(text: string): string {
  const escaped = text
    .replace(/["\\]/g, "\\$&")
    .replace(/\p{Cc}/gu, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return `"${escaped.replaceAll("%", "%%")}"`;
}

/** The launcher is an argument of sh, since systemd refuses a program whose own path holds a quote. */
function unit(plan: Plan): string {
  const variables = serviceEnvironment(plan).map((pair) => word(pair.join("=")));
  return `# Written by Code Compa. "compa service remove" removes it.
[Unit]
Description=Code Compa bridge
StartLimitIntervalSec=120
StartLimitBurst=20

[Service]
ExecStart=/bin/sh ${word(plan.launcher).replaceAll("$", "$$$$")} bridge
Environment=${variables.join(" ")}
Restart=on-failure
RestartSec=2

[Install]
WantedBy=default.target
`;
}

export function systemdService(plan: Plan): Service {
  const name = `${plan.name}.service`;
  const folder = resolve(plan.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "systemd", "user");
  const file = join(folder, name);
  const systemctl = (...args: string[]): Call => ["systemctl", "--user", ...args];
  return {
    kind: "systemd user unit",
    file,
    contents: () => ({ [file]: unit(plan) }),
    // Made by `enable`, and left behind if the manager is out of reach when the service is removed.
    otherFiles: [join(folder, "default.target.wants", name)],
    probe: systemctl("show", "--property=Version"),
    clear: { beforeRegister: [], beforeStart: [systemctl("reset-failed", name)] },
    register: [systemctl("daemon-reload"), systemctl("enable", name)],
    start: systemctl("start", name),
    query: systemctl("is-enabled", name),
    unregister: systemctl("disable", "--now", name),
  };
}
