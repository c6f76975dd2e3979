// A process module shares the runner's process, and must not take over its output or its end.
import { writeSync } from "node:fs";
import { reserveStdout } from "../core/stdout.ts";

/** Runs a module's code. An error that nothing in it catches becomes the work's own failure. */
export function contained(
  file: string,
  signal: AbortSignal,
  work: () => unknown,
): Promise<unknown> {
  const leaving = (): void => {
    if (signal.aborted) return;
    writeSync(2, `cronrig: ${file} ended the process, so nothing was committed. Use step.done\n`);
    process.exitCode ||= 1;
  };
  const stray = new AbortController();
  const escaped = (error: unknown): void => stray.abort(error);

  reserveStdout();
  process.on("exit", leaving).on("uncaughtException", escaped);
  const ended = AbortSignal.any([signal, stray.signal]);
  const whole = async (): Promise<void> => {
    try {
      await work();
    } finally {
      // Node tells of a rejection that nobody handles only once the present turn is over.
      await new Promise(setImmediate);
    }
  };
  return untilAborted(whole, ended).finally(() => {
    process.off("exit", leaving).off("uncaughtException", escaped);
  });
}

/** The module may wait on something that no signal can end. */
export function untilAborted(work: () => unknown, signal: AbortSignal): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const stop = (): void => reject(signal.reason as Error);
    signal.addEventListener("abort", stop);
    Promise.resolve()
      .then(work)
      .then(resolve, reject)
      .finally(() => signal.removeEventListener("abort", stop));
  });
}
