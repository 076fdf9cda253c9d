import { basename, join } from "node:path";
import { OWN_NODE_ENV } from "@compa/local/processes/own-node";
import { type Plan, type Service, xmlText } from "./definition.ts";

const SCRIPT = "service.cmd";

/** Task Scheduler restarts only a task that could not start, so the script restarts a bridge that failed. */
function script({ node, launcher }: Plan): string {
  const variables = Object.entries(OWN_NODE_ENV).map(([name, value]) => `if exist "%node%" set "${name}=${value}"\n`);
  return `@echo off
rem Written by Code Compa. "compa service remove" removes it.
chcp 65001 >nul
set "node=${node.replaceAll("%", "%%")}"
${variables.join("")}set failures=0
:run
if not exist "%node%" set node=node
"%node%" ${basename(launcher)} bridge
if %errorlevel% equ 0 exit /b 0
set /a failures+=1
if %failures% geq 100 exit /b 1
timeout /t 2 /nobreak >nul
goto run
`.replaceAll("\n", "\r\n");
}

/**
 * A trigger that names its user needs no administrator. A headless console shows no window. The script is found by the
 * working folder, so that no path passes through cmd's quoting.
 */
function task({ home, env }: Plan): string {
  if (/%.*%/.test(home.bin)) {
    throw new Error(`Task Scheduler would take part of ${home.dir} for a variable. Set COMPA_HOME to another folder.`);
  }
  const user = `<UserId>${xmlText([env.USERDOMAIN, env.USERNAME].filter(Boolean).join("\\"))}</UserId>`;
  return `<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>Code Compa bridge</Description></RegistrationInfo>
  <Triggers><LogonTrigger>${user}</LogonTrigger></Triggers>
  <Principals><Principal id="User">${user}<LogonType>InteractiveToken</LogonType></Principal></Principals>
  <Settings>
    <MultipleInstancesPolicy>Parallel</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>5</Priority>
  </Settings>
  <Actions Context="User">
    <Exec>
      <Command>conhost.exe</Command>
      <Arguments>--headless cmd.exe /d /v:off /c .\\${SCRIPT}</Arguments>
      <WorkingDirectory>${xmlText(home.bin)}</WorkingDirectory>
    </Exec>
  </Actions>
</Task>
`;
}

export function logonTask(plan: Plan): Service {
  const { name, home } = plan;
  const file = join(home.bin, "service.xml");
  const scriptFile = join(home.bin, SCRIPT);
  return {
    kind: "logon task",
    file,
    contents: () => ({ [scriptFile]: script(plan), [file]: Buffer.from(`\ufeff${task(plan)}`, "utf16le") }),
    otherFiles: [scriptFile],
    probe: ["schtasks", "/?"],
    clear: { beforeRegister: [], beforeStart: [] },
    register: [["schtasks", "/Create", "/F", "/TN", name, "/XML", file]],
    start: ["schtasks", "/Run", "/TN", name],
    query: ["schtasks", "/Query", "/TN", name],
    unregister: ["schtasks", "/Delete", "/F", "/TN", name],
  };
}
