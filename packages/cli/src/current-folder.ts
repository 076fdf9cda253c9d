/** The folder that the shell is in, even if that is what an agent has deleted. */
export function currentFolder(): string {
  try {
    return process.cwd();
  } catch {
    if (process.env.PWD) return process.env.PWD;
    throw new Error("The current folder has been deleted. Make it again, and run this there.");
  }
}
