import { activeSchedule, type Job } from "../check/job.ts";
import { UsageError } from "../core/errors.ts";
import type { RunRecord } from "../core/run.ts";
import { plural } from "../core/text.ts";
import type { Schedule } from "../schedule/schedule.ts";
import { runId } from "../schedule/slot.ts";
import { readJournal, tally } from "../store/journal.ts";
import { passedOver } from "../store/outcomes.ts";
import { pauseOf } from "../store/pauses.ts";
import { MISSED_REASON, readRun } from "../store/runs.ts";
import { accountForSlots } from "../store/slots.ts";
import { unstarted } from "./loop.ts";
import type { Parts, Run } from "./parts.ts";
import { holding, recordEnd, start } from "./start.ts";

/**
 * What a timer does. A firing proves nothing, so the slot comes from the clock and the schedule,
 * and the root says whether it still needs a run.
 */
export async function fire(parts: Parts, job: Job): Promise<RunRecord> {
  const { root, clock } = parts;
  const schedule = scheduleOf(job);
  return holding(parts, job, latestRun(job.name, schedule, clock.now()), async () => {
    const nowMs = clock.now();
    const run = latestRun(job.name, schedule, nowMs);
    recordMissed(parts, job, nowMs);
    if (!job.enabled) return unstarted(job, run, "skipped", "the job is disabled");

    const earlier = readRun(root, run.id);
    if (nowMs >= run.closesMs) return earlier ?? unstarted(job, run, "missed", MISSED_REASON);
    if (earlier && !mayStillRun(earlier)) return earlier;
    const pause = pauseOf(root, job.name);
    if (pause === undefined) return start(parts, job, run, { replaces: earlier });
    const paid = tally(readJournal(root, run.id).entries);
    const skipped = passedOver({ ...unstarted(job, run, "skipped", pause), ...paid });
    return recordEnd(parts, skipped, earlier);
  });
}

/** A slot inside its window can be `missed` only if the clock or the window has changed since. */
export function mayStillRun({ outcome }: RunRecord): boolean {
  return outcome === "blocked" || outcome === "missed";
}

export function latestRun(job: string, schedule: Schedule, nowMs: number): Run {
  const slot = schedule.latest(nowMs);
  return { id: runId(job, slot), slot, closesMs: schedule.closesAt(slot) };
}

export function recordMissed(parts: Parts, job: Job, nowMs: number): void {
  const missed = accountForSlots(parts.root, job.name, activeSchedule(job), nowMs);
  if (missed === 0) return;
  parts.progress({ type: "notice", message: `${job.name} missed ${plural(missed, "slot")}` });
}

export function scheduleOf({ name, schedule }: Job): Schedule {
  if (schedule) return schedule;
  throw new UsageError(`${name} has no schedule, so it has no slots. Use: cronrig run ${name}`);
}
