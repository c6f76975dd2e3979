export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

const UNIT_MS: Record<string, number> = {
  y: 365 * DAY_MS,
  w: 7 * DAY_MS,
  d: DAY_MS,
  h: HOUR_MS,
  m: MINUTE_MS,
  s: SECOND_MS,
  ms: 1,
};

export const DURATION_PATTERN = "^( *[0-9]+(\\.[0-9]+)? *(ms|s|m|h|d|w|y))+ *$";

/** `90s`, `1h30m`: any text that matches DURATION_PATTERN. */
export function parseDuration(text: string): number {
  let totalMs = 0;
  for (const [, amount, unit = ""] of text.matchAll(/([\d.]+) *([a-z]+)/g)) {
    totalMs += Number(amount) * (UNIT_MS[unit] ?? NaN);
  }
  return Math.round(totalMs);
}

/** For people: the two largest units, as in `1h 30m`. */
export function formatDuration(ms: number): string {
  if (ms < SECOND_MS) return `${Math.round(ms)}ms`;
  let restMs = Math.round(ms / SECOND_MS) * SECOND_MS;
  const parts = ["d", "h", "m", "s"].map((unit) => {
    const unitMs = UNIT_MS[unit] ?? 1;
    const amount = Math.floor(restMs / unitMs);
    restMs %= unitMs;
    return amount > 0 ? `${amount}${unit}` : "";
  });
  const first = parts.findIndex(Boolean);
  return parts
    .slice(first, first + 2)
    .join(" ")
    .trim();
}
