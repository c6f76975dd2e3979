import type { Job } from "../check/job.ts";
import { runScope } from "../check/scope.ts";
import type { Patch } from "../core/agent.ts";
import { withDeadline } from "../core/deadline.ts";
import { formatDuration } from "../core/duration.ts";
import { Fault } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import type { Decision } from "../core/run.ts";
import { Stop } from "../steps/context.ts";
import { Context } from "./context.ts";
import { Draft } from "./draft.ts";
import type { Memory } from "./memory.ts";
import type { Parts, Run } from "./parts.ts";
import type { View } from "./view.ts";

/** One pass through a job's steps, from the top. */
export interface Attempt {
  parts: Parts;
  job: Job;
  run: Run;
  memory: Memory;
  view: View;
  /** It must leave no trace in the root. */
  isTrial: boolean;
  patches: Map<string, Patch>;
  decisions: Decision[];
  warnings: string[];
  tolerated: string[];
  /** The marks that `unseen` has made, by the item that each stands for. */
  marked: Map<Json, string[]>;
  /** It has paid for something that the journal did not have. */
  paid: boolean;
}

export type Verdict =
  | { outcome: "committed"; reason: string | null; draft: Draft }
  | { outcome: "skipped"; reason: string }
  | { outcome: "failed"; reason: string; fault?: Fault; general?: boolean };

/** Runs the steps. It changes nothing but the journal, and throws only if the run must stay open. */
export async function runAttempt(attempt: Attempt): Promise<Verdict> {
  const { parts, job, run } = attempt;
  const draft = new Draft();
  const timedOut = (): Fault =>
    new Fault(`no end after the timeout of ${formatDuration(job.timeoutMs)}`, { passing: true });
  try {
    if (parts.sealed === undefined) demandSecrets(parts, job);
    await withDeadline(parts.signal, job.timeoutMs, timedOut, (signal) =>
      job.body.run(runScope(job, run.id, run.slot), new Context(attempt, draft, signal)),
    );
    return { outcome: "committed", reason: null, draft };
  } catch (error) {
    parts.signal.throwIfAborted();
    if (!(error instanceof Stop || error instanceof Fault)) throw error;
    const reason = parts.secrets.maskError(error.message);
    if (error instanceof Fault)
      return { outcome: "failed", reason, fault: error, general: error.general };
    return { outcome: error.outcome, reason, draft };
  }
}

/** A key that is missing for the last step must not cost the answers before it. */
export function demandSecrets({ secrets }: Parts, { needs }: Job): void {
  for (const name of needs.foreseen ? needs.secrets : []) secrets.get(name);
}
