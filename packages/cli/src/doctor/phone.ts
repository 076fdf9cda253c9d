import type { GetDiagnosticsResponse as Diagnostics } from "@compa/proto/bridge";
import type { Address, Device } from "@compa/proto/device";
import { ago, count } from "../terminal/text.ts";
import { type Finding, ok, problem, warning } from "./finding.ts";
import { firewallAdvice } from "./firewall.ts";

function checkAddresses(addresses: Address[]): Finding {
  const list = addresses.map(({ host, interfaceName }) => `${host} (${interfaceName})`).join(", ");
  const wayOut = 'Join the phone\'s Wi-Fi or hotspot, or name an address with "compa pair --host".';
  if (addresses.length === 0) return problem("addresses", `This computer is on no network. ${wayOut}`);
  if (addresses.some((address) => !address.virtual)) return ok("addresses", list);
  return warning("addresses", `Only those of containers, virtual machines or VPNs: ${list}. ${wayOut}`);
}

async function checkArrivals(port: number, { onNetwork, lastVisitAt }: Diagnostics): Promise<Finding[]> {
  if (!onNetwork) return [warning("listening", 'On this computer alone, until "compa pair" shows a code.')];
  const listening = ok("listening", `On the network, port ${port}.`);
  if (lastVisitAt > 0) return [listening, ok("arrivals", `Another machine last connected ${ago(lastVisitAt)}.`)];
  const causes =
    "No other machine has connected since the bridge started. If a phone has tried, check that it is on the same " +
    "Wi-Fi with no VPN, and that this is not a guest network, which keeps devices apart. A hotspot gets around that.";
  return [
    listening,
    warning("arrivals", causes),
    ...(await firewallAdvice(port)).map((text) => warning("firewall", text)),
  ];
}

function checkDevices(devices: Device[], hasRelay: boolean): Finding {
  if (devices.length === 0) return warning("devices", 'None is paired. Run "compa pair".');
  const connected = devices.filter((device) => device.connected).length;
  const summary = `${count(devices.length, "device")} paired, ${connected} connected.`;
  if (connected > 0) return ok("devices", summary);
  const doubt = hasRelay
    ? "If it was paired in a browser before the relay was set"
    : "If this computer's address has changed";
  return warning("devices", `${summary} Open the app. ${doubt}, pair again.`);
}

/** Each step from a phone to the bridge. With a relay no phone needs the Wi-Fi, so a break there is no fault. */
export async function checkPhonePath(
  port: number,
  diagnostics: Diagnostics,
  devices: Device[],
  hasRelay: boolean,
): Promise<Finding[]> {
  const wifi = hasRelay ? [] : [checkAddresses(diagnostics.addresses), ...(await checkArrivals(port, diagnostics))];
  return [...wifi, checkDevices(devices, hasRelay)];
}
