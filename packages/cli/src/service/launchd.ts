import { homedir } from "node:os";
import { join } from "node:path";
import { type Call, type Plan, type Service, serviceEnvironment, xmlText } from "./definition.ts";

function propertyList(plan: Plan): string {
  const variables = serviceEnvironment(plan).map(
    ([name, value]) => `<key>${name}</key><string>${xmlText(value)}</string>`,
  );
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- Written by Code Compa. "compa service remove" removes it. -->
<plist version="1.0">
<dict>
  <key>Label</key><string>${plan.name}</string>
  <key>ProgramArguments</key><array><string>${xmlText(plan.launcher)}</string><string>bridge</string></array>
  <key>EnvironmentVariables</key><dict>${variables.join("")}</dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
`;
}

export function launchdService(plan: Plan): Service {
  const file = join(homedir(), "Library", "LaunchAgents", `${plan.name}.plist`);
  const domain = `gui/${process.getuid?.()}`;
  const onService = (verb: string): Call => ["launchctl", verb, `${domain}/${plan.name}`];
  return {
    kind: "launchd agent",
    file,
    contents: () => ({ [file]: propertyList(plan) }),
    otherFiles: [],
    probe: ["launchctl", "print", domain],
    clear: { beforeRegister: [onService("bootout")], beforeStart: [] },
    register: [onService("enable"), ["launchctl", "bootstrap", domain, file]],
    start: onService("kickstart"),
    query: onService("print"),
    unregister: onService("bootout"),
  };
}
