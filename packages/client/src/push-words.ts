import type { QuietHours } from "@compa/proto/push";

type Hours = Pick<QuietHours, "start" | "end">;

const TIME = /^\s*([01]?\d|2[0-3])(?:[:.]([0-5]\d))?\s*$/;

/** Reads "22:00-07:00" or "22-7". */
export function parseQuietHours(text: string): Hours | undefined {
  const [start, end, ...more] = text.split(/[-–]/).map((time) => {
    const match = TIME.exec(time);
    return match ? Number(match[1]) * 60 + Number(match[2] ?? 0) : undefined;
  });
  return start === undefined || end === undefined || start === end || more.length > 0 ? undefined : { start, end };
}

export function describeQuietHours({ start, end }: Hours): string {
  const two = (number: number): string => String(Math.floor(number)).padStart(2, "0");
  return [start, end].map((minutes) => `${two(minutes / 60)}:${two(minutes % 60)}`).join("-");
}

/** The two things that the ntfy app asks for, and the link that fills them in on Android. */
export function ntfyTopicOf(url: string): { server: string; topic: string; androidLink: string } {
  const cut = url.lastIndexOf("/");
  const androidLink = url.replace(/^https?/, "ntfy") + (url.startsWith("https") ? "" : "?secure=false");
  return { server: url.slice(0, cut), topic: url.slice(cut + 1), androidLink };
}
