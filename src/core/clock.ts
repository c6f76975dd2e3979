import { setTimeout as delay } from "node:timers/promises";

export interface Clock {
  /** Milliseconds since 1970. */
  now(): number;
  /** Rejects with the signal's reason. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
}

/** Node fires a longer timer at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Real time, starting from `startMs` if that is given. */
export function systemClock(startMs?: number): Clock {
  const shiftMs = startMs === undefined ? 0 : startMs - Date.now();
  return {
    now: () => Date.now() + shiftMs,
    sleep: (ms, signal) =>
      delay(Math.min(ms, LONGEST_TIMER_MS), undefined, { signal }).catch(() => {
        signal?.throwIfAborted();
      }),
  };
}

/** Time that passes only when someone sleeps. */
export function virtualClock(startMs: number): Clock {
  let nowMs = startMs;
  return {
    now: () => nowMs,
    sleep(ms) {
      nowMs += ms;
      return Promise.resolve();
    },
  };
}
