import { expect } from "vitest";
import { makeCertificate } from "./certificate.ts";
import { COMPA, firstLine, newComputer } from "./computer.ts";
import { onMachine } from "./machines.ts";
import { COMPUTER_ADDRESS } from "./network.ts";

/**
 * The built `compa relay` on HTTPS, with a certificate that the phone's Chromium trusts. By default it shares the
 * computer's network namespace, where the phone reaches it. `operator` is the account that it runs in.
 */
export async function startHttpsRelay({ host = COMPUTER_ADDRESS, machine = process.pid, port = 0 } = {}) {
  const operator = newComputer();
  const { cert, key } = makeCertificate(operator.home, host);
  const { token } = await operator.json("relay", "token");
  const relay = {
    operator,
    cert,
    key,
    token,
    port,
    url: "",
    /** `{ child, done }` of the relay's process. */
    running: undefined,
    /** Starts it again, on the same port, after `kill`. */
    async start() {
      const args = [COMPA, "relay", "--port", String(relay.port), "--tls-cert", cert, "--tls-key", key];
      relay.running = operator.start(...onMachine(machine, process.execPath, args));
      relay.port = Number(await firstLine(relay.running.child));
      relay.url = `https://${host}:${relay.port}`;
    },
    /** Resolves with all that it printed. */
    kill() {
      relay.running.child.kill("SIGKILL");
      return relay.running.done;
    },
  };
  await relay.start();
  return relay;
}

/**
 * Starts a computer's bridge, on any free port, and points it at the relay. Its offers then open the relay's page, so
 * `pairedPhone(computer)` gives an HTTPS page. Any number of computers can share one relay. `args` go to `compa remote`.
 */
export async function startBridgeWithRelay(computer, relay, ...args) {
  computer.env.NODE_EXTRA_CA_CERTS = relay.cert;
  const bridge = await computer.startBridge("--port", "0");
  const { code, stderr } = await computer.compa("remote", relay.url, "--token", relay.token, ...args);
  expect(code, stderr).toBe(0);
  return bridge;
}
