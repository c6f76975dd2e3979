import { constants } from "node:os";
import { asFault, Interrupted, InvalidRig, UsageError } from "../core/errors.ts";
import type { Outcome } from "../core/run.ts";
import type { Result } from "./command.ts";

export const EXIT = { ok: 0, failed: 1, usage: 2, notRun: 3, waiting: 4 } as const;

export const OUTCOME_EXITS: Record<Outcome, number> = {
  committed: EXIT.ok,
  skipped: EXIT.ok,
  failed: EXIT.failed,
  missed: EXIT.notRun,
  blocked: EXIT.notRun,
  busy: EXIT.notRun,
  waiting: EXIT.waiting,
  running: EXIT.notRun,
  interrupted: EXIT.notRun,
};

/** The one place where an error becomes words and an exit code. Only a bug keeps its stack. */
export function explain(error: unknown): Required<Result> {
  const failure = (message: string, exit: number): Required<Result> => ({
    json: { ok: false, error: message },
    text: `cronrig: ${message}`,
    exit,
  });
  if (error instanceof InvalidRig) {
    return { json: { ok: false, problems: error.problems }, text: error.message, exit: EXIT.usage };
  }
  if (error instanceof UsageError) return failure(error.message, EXIT.usage);
  if (error instanceof Interrupted) {
    const message = `${error.message}. Run the same command again to go on`;
    return failure(message, 128 + constants.signals[error.signal]);
  }
  const fault = asFault(error);
  if (fault) return failure(fault.message, EXIT.failed);
  const trace = error instanceof Error ? error.stack : String(error);
  return failure(`this is a bug; please report it.\n${trace}`, EXIT.failed);
}
