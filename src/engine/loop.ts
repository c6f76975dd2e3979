import type { Job } from "../check/job.ts";
import { formatDuration } from "../core/duration.ts";
import { NO_USAGE, type Outcome, type RunRecord } from "../core/run.ts";
import { clip, plural } from "../core/text.ts";
import type { Recorded } from "../store/outcomes.ts";
import type { Observation } from "../store/state.ts";
import { BadTarget } from "../store/targets.ts";
import { type Attempt, runAttempt, type Verdict } from "./attempt.ts";
import type { Draft } from "./draft.ts";
import type { Memory } from "./memory.ts";
import type { Parts, Run } from "./parts.ts";
import type { View } from "./view.ts";

/** Where a run reads, and where its traces go: the root, or for a trial nowhere. */
export interface Desk {
  memory: Memory;
  view(): View;
  record(run: RunRecord, draft: Draft | undefined, observations: Observation[]): Recorded;
}

/** Conflicts that cost nothing do not use up attempts, but they too must end. */
const MOST_FREE_CONFLICTS = 200;
const JITTER_MS = 25;
const LONGEST_REASON = 2000;

/** The one loop: attempts, until one of them gives the run its outcome. */
export async function pursue(parts: Parts, job: Job, run: Run, desk: Desk): Promise<RunRecord> {
  const { clock, signal } = parts;
  const { memory } = desk;
  const giveUp = (reason: string): RunRecord =>
    record(desk, job, run, { outcome: "failed", reason }).run as RunRecord;

  for (let conflicts = 0; ;) {
    if (memory.spent >= job.retry.attempts) {
      const cause = memory.lastError ?? "its process ended before the run did";
      return giveUp(`${cause} (${plural(memory.spent, "attempt")})`);
    }
    const view = desk.view();
    const attempt: Attempt = { parts, job, run, memory, view, decisions: [], paid: false };
    parts.progress({ type: "attempt", run: run.id, number: memory.beginAttempt() });
    const verdict = await runAttempt(attempt);

    let { reason } = verdict;
    let waitMs: number;
    if (verdict.outcome === "failed" && verdict.fault?.passing) {
      memory.write({ type: "error", message: verdict.reason });
      const backoffMs = job.retry.backoffMs * 2 ** (memory.spent - 1);
      waitMs = Math.max(backoffMs, verdict.fault.retryAfterMs ?? 0);
    } else {
      const recorded = record(desk, job, run, verdict, attempt);
      if (recorded.run) return recorded.run;
      reason = `${recorded.what} changed while the run was working`;
      const free = !attempt.paid && (conflicts += 1) <= MOST_FREE_CONFLICTS;
      memory.write({ type: "error", message: reason, free });
      waitMs = Math.random() * JITTER_MS * Math.min(conflicts + 1, 8);
    }

    if (memory.spent >= job.retry.attempts) continue;
    if (clock.now() + waitMs >= run.closesMs) {
      return giveUp(`${reason} (a retry in ${formatDuration(waitMs)} would not fit the window)`);
    }
    parts.progress({ type: "wait", reason: reason ?? "", ms: waitMs });
    await clock.sleep(waitMs, signal);
  }
}

function record(
  desk: Desk,
  job: Job,
  run: Run,
  verdict: Verdict,
  attempt?: Attempt,
): { run?: RunRecord; what?: string } {
  const draft = verdict.outcome === "committed" ? verdict.draft : undefined;
  const ended: RunRecord = {
    ...unstarted(job, run, verdict.outcome, verdict.reason),
    ...desk.memory.tally(),
    files: draft?.paths() ?? [],
    decisions: attempt?.decisions,
  };
  desk.memory.flush();
  try {
    return desk.record(ended, draft, attempt?.view.observations ?? []);
  } catch (error) {
    if (!(error instanceof BadTarget && draft)) throw error;
    return record(desk, job, run, { outcome: "failed", reason: error.message }, attempt);
  }
}

/** The record of a run that made no attempt. */
export function unstarted(
  job: { name: string },
  { id, slot }: Pick<Run, "id" | "slot">,
  outcome: Outcome,
  reason: string | null,
): RunRecord {
  return {
    id,
    job: job.name,
    slot: slot.iso,
    outcome,
    reason: reason && clip(reason, LONGEST_REASON),
    attempts: 0,
    usage: NO_USAGE,
    files: [],
  };
}
