import { type Call, reworded, say } from "../call.ts";
import { write } from "../files/change.ts";
import { target } from "../files/target.ts";
import { CONTAINER_OPTIONS } from "../tables/containers.ts";
import { options } from "./options.ts";

/** The command that is run inside a container, and what of this computer the container is given. */
export function rateContained(call: Call): void {
  const inside = (elsewhere: "host" | "container") => ({ ...call.inherited, cwd: undefined, elsewhere });
  if (/^(kubectl|oc)$/.test(call.name)) {
    const at = call.args.findIndex(({ text }) => text === "--");
    if (at >= 0) call.run(call.args.slice(at + 1), inside("host"));
  }
  if (!/^(docker|podman|nerdctl)(-compose)?$/.test(call.name)) return;
  const at = call.args.findIndex(({ text }) => /^(run|exec|create)$/.test(text));
  if (at < 0) return;
  const found = options(call, CONTAINER_OPTIONS, { stop: true, args: call.args.slice(at + 1) });
  if (
    found.has("--privileged") ||
    found.values("--pid --cap-add").some(({ text }) => /^(host|ALL|SYS_ADMIN)$/.test(text))
  ) {
    say(call, "high", "Gives a container control of this computer");
  }
  for (const mount of found.values("-v --volume --mount")) {
    const source = /(?:source|src)=([^,]*)/.exec(mount.text)?.[1] ?? mount.text.split(":")[0] ?? "";
    const folder = reworded(mount, source.replace(/^~/, call.assessment.facts.home));
    const readOnly = /:ro$|readonly/.test(mount.text) && !source.endsWith(".sock") && !target(call, folder)?.secret;
    if (/^[/.]/.test(folder.text) && !readOnly) write(call, folder, "Lets a container change", { deep: true });
  }
  const words = [...found.values("--entrypoint"), ...found.operands.slice(1)];
  if (words.length > 0) call.run(words, inside("container"));
  call.output = {};
}
