import { newComputer } from "../../../e2e/support/computer.ts";
import { version } from "../../../package.json";
import { startTestBridge } from "../../bridge/test/harness.ts";

/** The built `compa`, with a bridge in this process. */
export async function attachedComputer() {
  const bridge = await startTestBridge({ version });
  const computer = newComputer();
  Object.assign(computer.env, { COMPA_HOME: bridge.home.dir });
  return { ...computer, bridge };
}
