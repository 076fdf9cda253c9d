/** As this computer's clock shows it: "2026-03-01 14:05:09". Empty for a number that is no date. */
export function localTime(at: number): string {
  const shifted = new Date(at - new Date(at).getTimezoneOffset() * 60_000);
  return shifted.toJSON()?.slice(0, 19).replace("T", " ") ?? "";
}
