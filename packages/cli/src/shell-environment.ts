/** For the bridge to give an agent, which then finds the same programs, logins and keys as it would in this shell. */
export function shellEnvironment(): Record<string, string> {
  return Object.fromEntries(Object.entries(process.env).map(([name, value = ""]) => [name, value]));
}
