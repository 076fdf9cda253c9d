/** The start of a long text, with a mark that says how much is missing. */
export function cutText(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length)}\n[${(text.length - length).toLocaleString("en")} more characters were not kept]`;
}
