import type { Job } from "../check/job.ts";
import { UsageError } from "../core/errors.ts";
import type { RunRecord } from "../core/run.ts";
import { parseInstant, runId, type Slot, slotAt, slotFromIso } from "../schedule/slot.ts";
import { openRuns } from "../store/open-runs.ts";
import { pauseOf } from "../store/pauses.ts";
import { parseRunId } from "../store/run-paths.ts";
import { readRun } from "../store/runs.ts";
import { mayStillRun, recordMissed, scheduleOf } from "./fire.ts";
import type { Parts, Run } from "./parts.ts";
import { holding, start } from "./start.ts";

const PAUSED = "the job is paused, so its messages will be held until it is resumed";

/** A new run whose slot is now, unless one was interrupted: then that one goes on. */
export function runNow(parts: Parts, job: Job): Promise<RunRecord> {
  const { root, clock } = parts;
  return holding(parts, job, newRun(parts, job), () => {
    const open = openRuns(root, job.name).findLast(({ id, slot }) => {
      const closesMs = job.schedule?.closesAt(slotFromIso(slot)) ?? 0;
      return parseRunId(id)?.byHand === true || clock.now() < closesMs;
    });
    if (pauseOf(root, job.name) !== undefined) parts.progress({ type: "notice", message: PAUSED });
    if (!open) return start(parts, job, newRun(parts, job), {});
    parts.progress({ type: "notice", message: `resuming ${open.id}, which was interrupted` });
    return start(parts, job, fromNow(parts, job, open.id, slotOf(job, open)), {
      replaces: readRun(root, open.id),
    });
  });
}

/** Runs a slot late, unless its own steps have brought it to a good end. */
export function runSlot(parts: Parts, job: Job, text: string): Promise<RunRecord> {
  const run = lateRun(parts, job, text);
  return holding(parts, job, run, async () => {
    recordMissed(parts, job, parts.clock.now());
    const earlier = readRun(parts.root, run.id);
    const undone = earlier?.outcome === "failed" || earlier?.passedOver;
    if (earlier && !undone && !mayStillRun(earlier)) return earlier;
    return start(parts, job, run, { replaces: earlier });
  });
}

export function newRun(parts: Parts, job: Job): Run {
  const slot = slotAt(job.zone, parts.clock.now());
  return fromNow(parts, job, `${runId(job.name, slot)}-${parts.root.uniqueName()}`, slot);
}

export function lateRun(parts: Parts, job: Job, text: string): Run {
  const schedule = scheduleOf(job);
  const ms = parseInstant(text.replace(`${job.name}/`, ""), job.zone);
  const example = schedule.latest(ms ?? parts.clock.now());
  if (ms === undefined) {
    throw new UsageError(`--slot "${text}" is not a time. Write it like ${example.iso}`);
  }
  if (example.ms !== ms) {
    const nearest = `${example.iso} and ${schedule.next(ms).iso}`;
    throw new UsageError(`${job.name} has no slot at ${text}. The nearest are ${nearest}`);
  }
  if (ms > parts.clock.now()) {
    throw new UsageError(`${example.iso} has not come yet. To run the job now, leave out --slot`);
  }
  return fromNow(parts, job, runId(job.name, example), example);
}

/** A run that a person takes up has a whole window for its retries. */
export function fromNow({ clock }: Parts, job: Job, id: string, slot: Slot): Run {
  return { id, slot, closesMs: clock.now() + job.windowMs };
}

/** A recorded run's slot, with the date that its schedule gave it. */
export function slotOf({ schedule }: Job, run: { id: string; slot: string }): Slot {
  const slot = slotFromIso(run.slot);
  const scheduled = parseRunId(run.id)?.byHand ? undefined : schedule?.latest(slot.ms);
  return scheduled?.iso === slot.iso ? scheduled : slot;
}
