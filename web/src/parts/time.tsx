import { type ReactNode, useEffect, useState } from "react";

const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["min", 60],
] as const;

/** The time, anew at this interval. With null it stands still. */
export function useNow(intervalMs: number | null): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = intervalMs === null ? undefined : setInterval(() => setNow(Date.now()), intervalMs);
    return () => clearInterval(timer);
  }, [intervalMs]);
  return now;
}

export function Ago({ at }: { at: string }): ReactNode {
  const seconds = (useNow(30_000) - Date.parse(at)) / 1000;
  const [unit, size = 1] = UNITS.find(([, length]) => seconds >= length) ?? [];
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {unit ? `${Math.floor(seconds / size)} ${unit} ago` : "just now"}
    </time>
  );
}

export function Clock({ at, hasDate }: { at: string; hasDate?: boolean }): ReactNode {
  const time = new Date(at);
  return (
    <time dateTime={at} title={time.toLocaleString()}>
      {at && time.toLocaleString("en-GB", { dateStyle: hasDate ? "medium" : undefined, timeStyle: "medium" })}
    </time>
  );
}
