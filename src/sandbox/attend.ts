import type { Readable, Writable } from "node:stream";
import type { Task } from "../core/sandbox.ts";

/** A task's program, once a back end has started it. */
export interface Running {
  stdin: Writable | null;
  stdout: Readable;
  stderr: Readable;
  /** Settles when nothing of it is alive. */
  exit: Promise<number>;
  /** Kills all of it. */
  stop: () => void;
}

/** Sees a program through to its end, in the same way for every back end. */
export async function attend(
  task: Task,
  { stdin, stdout, stderr, exit, stop }: Running,
): Promise<number> {
  const { signal, output, talk } = task;
  stderr.on("data", output);
  signal.addEventListener("abort", stop);
  if (signal.aborted) stop();
  try {
    if (!talk || !stdin) {
      stdout.on("data", output);
      return await exit;
    }
    // A program that has gone away shows in the talk's own error.
    stdin.on("error", () => undefined);
    try {
      await talk(stdin, stdout);
      return 0;
    } finally {
      stop();
      stdout.resume();
      await exit;
    }
  } finally {
    signal.removeEventListener("abort", stop);
    signal.throwIfAborted();
  }
}
