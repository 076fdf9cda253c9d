import { randomBytes } from "node:crypto";
import { maskSecrets } from "@compa/risk/mask";

const MAX_WORDS = 5;
const MAX_LENGTH = 32;

/** Such as "compa-fix-the-login-3f9a1c". It has no "/", so no other branch can be in its way, and it names a folder too. */
export function branchName(task: string): string {
  const plain = maskSecrets(task.slice(0, 1000)).normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const words = (plain.match(/[a-z0-9]+/g) ?? ["task"]).slice(0, MAX_WORDS).join("-");
  const short = words.length > MAX_LENGTH ? words.slice(0, MAX_LENGTH + 1).replace(/-[^-]*$/, "") : words;
  return `compa-${short}-${randomBytes(3).toString("hex")}`;
}
