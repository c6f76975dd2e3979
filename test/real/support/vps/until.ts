import { setTimeout as delay } from "node:timers/promises";

const PAUSE_MS = 250;

/** Asks until the answer is truthy, and returns it. */
export async function until<T>(what: string, ask: () => T | Promise<T>, limitMs = 60_000) {
  const deadlineMs = Date.now() + limitMs;
  while (Date.now() < deadlineMs) {
    const answer = await ask();
    if (answer) return answer;
    await delay(PAUSE_MS);
  }
  throw new Error(`gave up waiting for ${what} after ${limitMs / 1000} s`);
}
