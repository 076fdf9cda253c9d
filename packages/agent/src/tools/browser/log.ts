const MAX_LINES = 20;
const MAX_LINE = 400;

/** What happened since the last report. A repeated line is counted, and lines past the limit are only counted. */
export class Log {
  readonly #counts = new Map<string, number>();
  #dropped = 0;

  add(text: string): void {
    const line = text.slice(0, MAX_LINE).replace(/\s+/g, " ").trim() + (text.length > MAX_LINE ? "…" : "");
    const count = this.#counts.get(line) ?? 0;
    if (count === 0 && this.#counts.size >= MAX_LINES) this.#dropped++;
    else this.#counts.set(line, count + 1);
  }

  take(): string[] {
    const lines = [...this.#counts].map(([line, count]) => (count > 1 ? `${line} (${count} times)` : line));
    if (this.#dropped > 0) lines.push(`and ${this.#dropped} more`);
    this.#counts.clear();
    this.#dropped = 0;
    return lines;
  }
}
