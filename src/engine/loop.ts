import type { Job } from "../check/job.ts";
import { formatDuration } from "../core/duration.ts";
import { codeOf, Interrupted, messageOf } from "../core/errors.ts";
import { NO_USAGE, type Outcome, type RunRecord } from "../core/run.ts";
import { clip, plural } from "../core/text.ts";
import type { Recorded } from "../store/outcomes.ts";
import { BadTarget } from "../store/targets.ts";
import { type Attempt, runAttempt, type Verdict } from "./attempt.ts";
import type { Desk } from "./desk.ts";
import type { Memory } from "./memory.ts";
import type { Parts, Run } from "./parts.ts";

/** Conflicts that cost nothing do not use up attempts, but they too must end. */
const MOST_FREE_CONFLICTS = 200;
const JITTER_MS = 25;
const MOST_WARNINGS = 10;
const LONGEST_REASON = 2000;
const NO_ROOM = ["ENOSPC", "EDQUOT", "EFBIG"];

type Pursuit = Pick<Attempt, "parts" | "job" | "run" | "memory">;

/** The one loop: attempts, until one of them gives the run its outcome. */
export async function pursue(
  parts: Parts,
  job: Job,
  run: Run,
  memory: Memory,
  openDesk: () => Desk,
): Promise<RunRecord> {
  const { clock } = parts;
  let retryAtMs = memory.lastError?.notBeforeMs;
  let conflicts = 0;
  for (;;) {
    const reason = await waitToRetry({ parts, job, run, memory }, retryAtMs);
    const desk = openDesk();
    const attempt = newAttempt({ parts, job, run, memory }, desk);
    const general = memory.lastError?.general;
    const verdict: Verdict = reason ? { outcome: "failed", reason, general } : await make(attempt);

    if (verdict.outcome === "failed" && verdict.fault?.passing) {
      const { retryAfterMs } = verdict.fault;
      const notBeforeMs = retryAfterMs ? clock.now() + retryAfterMs : undefined;
      memory.setBack({ message: verdict.reason, notBeforeMs, general: verdict.general });
      const backoffMs = job.retry.backoffMs * 2 ** (memory.spent - 1);
      retryAtMs = clock.now() + Math.max(backoffMs, retryAfterMs ?? 0);
      continue;
    }

    const recorded = record(desk, attempt, verdict);
    if (recorded.kind === "recorded") return recorded.run;
    conflicts += 1;
    const free = !attempt.paid && conflicts <= MOST_FREE_CONFLICTS;
    memory.setBack({ message: `${recorded.what} changed while the run was working`, free });
    retryAtMs = clock.now() + Math.random() * JITTER_MS * Math.min(conflicts, 8);
  }
}

function newAttempt(pursuit: Pursuit, { view, isTrial }: Desk): Attempt {
  return {
    ...pursuit,
    view,
    isTrial,
    decisions: [],
    warnings: [],
    tolerated: [],
    marked: new Map(),
    patches: new Map(),
    paid: false,
  };
}

/** Gives the run's reason for failing, if there can be no further attempt. */
async function waitToRetry(
  { parts, job, run, memory }: Pursuit,
  retryAtMs: number | undefined,
): Promise<string | undefined> {
  const { clock, signal } = parts;
  const cause = memory.lastError?.message ?? "its process ended before the run did";
  if (memory.spent >= job.retry.attempts) return `${cause} (${plural(memory.spent, "attempt")})`;
  if (retryAtMs === undefined) return undefined;

  const waitMs = Math.max(retryAtMs - clock.now(), 0);
  if (retryAtMs >= run.closesMs) {
    return `${cause} (a retry in ${formatDuration(waitMs)} would not fit the window)`;
  }
  if (waitMs > 0) parts.progress({ type: "wait", reason: cause, ms: waitMs });
  await clock.sleep(waitMs, signal);
  // A process that was frozen, or a machine that was suspended, wakes late.
  return clock.now() >= run.closesMs ? `${cause} (the window closed before the retry)` : undefined;
}

async function make(attempt: Attempt): Promise<Verdict> {
  const { parts, run, memory } = attempt;
  parts.progress({ type: "attempt", run: run.id, number: memory.beginAttempt() });
  try {
    return await runAttempt(attempt);
  } catch (error) {
    // Being asked to stop is no fault of the job's.
    if (error instanceof Interrupted) memory.setBack({ message: error.message, free: true });
    throw error;
  }
}

function record(desk: Desk, attempt: Attempt, verdict: Verdict): Recorded {
  const { job, run, memory, decisions, warnings, tolerated } = attempt;
  const draft = verdict.outcome === "committed" ? verdict.draft : undefined;
  const ended: RunRecord = {
    ...unstarted(job, run, verdict.outcome, verdict.reason ?? warnings[0] ?? null),
    ...memory.tally(),
    files: draft?.paths() ?? [],
    decisions,
    general: (verdict.outcome === "failed" && verdict.general) || undefined,
    warnings: firstOf(warnings),
    tolerated: firstOf(tolerated),
  };
  try {
    return desk.record(ended, draft);
  } catch (error) {
    if (NO_ROOM.includes(codeOf(error) ?? "")) excuse(memory, messageOf(error));
    if (!(error instanceof BadTarget && draft)) throw error;
    return record(desk, attempt, { outcome: "failed", reason: error.message });
  }
}

function firstOf(problems: string[]): string[] | undefined {
  const first = problems.slice(0, MOST_WARNINGS).map((problem) => clip(problem, LONGEST_REASON));
  return first.length > 0 ? first : undefined;
}

/** A commit that finds no room is no fault of the job's, and all that was paid for is journaled. */
function excuse(memory: Memory, message: string): void {
  // With `lastError`, there was no fresh attempt: the run was only having its failure recorded.
  if (memory.lastError) return;
  try {
    memory.setBack({ message, free: true });
  } catch {
    // There is no room even for this line, so the attempt counts.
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
