import { ownerClient } from "@compa/client/node";
import { findBridge, versionGap } from "../bridge-control.ts";
import { type Context, EXIT } from "../context.ts";
import { checkAgents } from "../doctor/agents.ts";
import { checkFiles } from "../doctor/files.ts";
import { type Finding, ok, problem, warning } from "../doctor/finding.ts";
import { checkPhonePath } from "../doctor/phone.ts";
import { checkRelay } from "../doctor/relay.ts";
import { checkRules } from "../doctor/rules.ts";
import { checkDesktop, checkService } from "../doctor/staying-up.ts";
import { errorText } from "../terminal/errors.ts";
import { ago, oneLine, printJson } from "../terminal/text.ts";

async function checkBridge(context: Context): Promise<{ findings: Finding[]; answers: boolean }> {
  const status = await findBridge(context);
  if (!status) return { findings: [problem("bridge", 'Not running. Start it with "compa".')], answers: false };
  const gap = versionGap(context, status);
  const client = ownerClient(context.home);
  const [diagnostics, { devices }, relay] = await Promise.all([
    client.bridge.getDiagnostics({}),
    client.devices.listDevices({}),
    checkRelay(client),
  ]);
  const findings = [
    ok("bridge", `Running: version ${status.version}, port ${status.port}, process ${status.pid}.`),
    ...(gap ? [warning("version", `${gap} Run "compa restart".`)] : []),
    ...(await checkPhonePath(status.port, diagnostics, devices, relay.length > 0)),
    ...relay,
    // A bridge of another version may not know the call.
    ...(gap ? [] : await checkDesktop(client)),
    ...diagnostics.problems.map(({ at, text }) => warning("refused", `${text} (${ago(at)})`)),
  ];
  return { findings, answers: true };
}

export async function doctor(context: Context): Promise<void> {
  const bridge = await checkBridge(context).catch((error: unknown) => ({
    findings: [problem("bridge", errorText(error))],
    answers: false,
  }));
  const findings = [
    ...checkFiles(context),
    ...checkRules(context),
    ...bridge.findings,
    await checkService(context.home),
    ...(await checkAgents(context, bridge.answers)),
  ];
  if (context.json) printJson(findings);
  else
    for (const { level, check, text } of findings)
      console.log(`${level.padEnd(7)}  ${check.padEnd(11)}  ${oneLine(text)}`);
  if (findings.some(({ level }) => level === "problem")) process.exitCode = EXIT.refused;
}
