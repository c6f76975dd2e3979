import { setImmediate as nextTurn } from "node:timers/promises";
import { activeSchedule, type Job } from "../check/job.ts";
import type { RunRecord } from "../core/run.ts";
import { fire } from "./fire.ts";
import type { Parts } from "./parts.ts";

const FIRINGS_BETWEEN_TURNS = 20;

/**
 * Plays the timers' part until `untilMs`, on a clock that moves only when it is slept on. Gives
 * each slot's last outcome to `onRun`.
 */
export async function rehearse(
  parts: Parts,
  jobs: Job[],
  untilMs: number,
  onRun: (run: RunRecord) => void,
): Promise<void> {
  const { clock, signal } = parts;
  const timers = inOrderOfAfter(jobs).flatMap((job) => {
    const schedule = activeSchedule(job);
    return schedule ? [{ job, schedule, dueMs: schedule.next(clock.now() - 1).ms }] : [];
  });
  const blocked = new Map<Job, { run: RunRecord; closesMs: number }>();

  for (let count = 1; timers.length > 0; count++) {
    const timer = timers.reduce((first, other) => (other.dueMs < first.dueMs ? other : first));
    if (timer.dueMs >= untilMs) break;
    await clock.sleep(Math.max(timer.dueMs - clock.now(), 0));
    const { job, schedule } = timer;
    const closesMs = schedule.closesAt(schedule.latest(clock.now()));
    timer.dueMs = schedule.next(clock.now()).ms;

    // As the sweep would, give each blocked run another chance while its window is open.
    const waiting = [...blocked];
    blocked.clear();
    for (const [each, held] of [[job, { run: undefined, closesMs }] as const, ...waiting]) {
      const run = held.run && clock.now() >= held.closesMs ? held.run : await fire(parts, each);
      const open = run.outcome === "blocked" && clock.now() < held.closesMs;
      if (open) blocked.set(each, { run, closesMs: held.closesMs });
      else onRun(run);
    }
    // Nothing here waits for the outside, so Ctrl-C would otherwise never be heard.
    if (count % FIRINGS_BETWEEN_TURNS === 0) await nextTurn();
    signal.throwIfAborted();
  }
  for (const { run } of blocked.values()) onRun(run);
}

/** Each job follows those that it comes after. */
export function inOrderOfAfter<Of extends Pick<Job, "name" | "after">>(jobs: Of[]): Of[] {
  const byName = new Map(jobs.map((job) => [job.name, job]));
  const ordered: Of[] = [];
  const visit = (name: string): void => {
    const job = byName.get(name);
    if (!job) return;
    byName.delete(name);
    for (const dependency of job.after) visit(dependency.job);
    ordered.push(job);
  };
  for (const { name } of jobs) visit(name);
  return ordered;
}
