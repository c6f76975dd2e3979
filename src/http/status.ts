import { SECOND_MS } from "../core/duration.ts";

const AMOUNT = /^\d+(\.\d+)?$/;

/** A timeout, a clash, a rate limit or a server's trouble, short of "not implemented". */
export function isPassingStatus(status: number): boolean {
  if (status === 501 || status === 505) return false;
  return [408, 409, 425, 429].includes(status) || (status >= 500 && status <= 599);
}

/** How long a reply asks us to wait: `retry-after-ms`, or `Retry-After` in seconds or as a date. */
export function retryAfterMs(headers: Record<string, string>, nowMs: number): number | undefined {
  const { "retry-after-ms": exact = "", "retry-after": value = "" } = headers;
  if (AMOUNT.test(exact)) return Math.ceil(Number(exact));
  if (AMOUNT.test(value)) return Math.ceil(Number(value) * SECOND_MS);
  // Date.parse finds a date in almost anything. An HTTP date starts with a weekday and is in GMT.
  if (!/^(Mon|Tue|Wed|Thu|Fri|Sat|Sun)/.test(value)) return undefined;
  const untilMs = Date.parse(value.endsWith("GMT") ? value : `${value} GMT`);
  return Number.isNaN(untilMs) ? undefined : Math.max(0, untilMs - nowMs);
}
