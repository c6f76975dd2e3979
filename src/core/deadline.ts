import { setMaxListeners } from "node:events";
import { LONGEST_TIMER_MS } from "./clock.ts";

/** Gives the work a signal that ends with the outer one, or with `late()` once the time is up. */
export async function withDeadline<Result>(
  outer: AbortSignal,
  ms: number,
  late: () => Error,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  outer.throwIfAborted();
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  const follow = (): void => controller.abort(outer.reason);
  const timer = setTimeout(() => controller.abort(late()), Math.min(ms, LONGEST_TIMER_MS));
  outer.addEventListener("abort", follow);
  try {
    return await work(controller.signal);
  } finally {
    clearTimeout(timer);
    outer.removeEventListener("abort", follow);
  }
}
