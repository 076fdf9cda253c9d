/** A path from the workspace, with "/" between its parts and one character for each byte, since it need not be UTF-8. */
export type Name = string;

export function shown(name: Name): string {
  return Buffer.from(name, "latin1").toString();
}
