const MAX_GLOB = 1024;

/** Whether a name may match a glob. A bracket matches any one character, so it errs towards yes. Never exponential. */
export function mayMatch(glob: string, name: string): boolean {
  const pattern = glob
    .slice(0, MAX_GLOB)
    .replace(/\[[!^]?\]?(\[:\w+:\]|[^\]]){0,64}?\](?!\])/g, "?")
    .toLowerCase();
  if (glob.length > MAX_GLOB || (glob.includes("[") && /[[\]]/.test(pattern) && glob.includes("]"))) return true;
  const letters = [...name.toLowerCase()];
  const wanted = [...pattern];
  let [at, star, resume] = [0, -1, 0];
  for (let index = 0; index < letters.length; ) {
    if (wanted[at] === "*") [star, resume] = [at++, index];
    else if (wanted[at] === "?" || wanted[at] === letters[index]) [at, index] = [at + 1, index + 1];
    else if (star < 0) return false;
    else [at, index] = [star + 1, ++resume];
  }
  return wanted.slice(at).every((letter) => letter === "*");
}
