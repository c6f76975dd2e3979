import { activeSchedule, type JobSettings } from "../check/job.ts";
import { hindrance } from "../engine/after.ts";
import { latestRun, mayStillRun } from "../engine/fire.ts";
import type { Parts } from "../engine/parts.ts";
import { settle } from "../store/finish.ts";
import { tryLock } from "../store/lock.ts";
import { pruneMarkers } from "../store/open-runs.ts";
import { readRun } from "../store/runs.ts";
import { accountForSlots } from "../store/slots.ts";

type Records = Pick<Parts, "root" | "jobs" | "clock">;

export interface Review {
  missed: number;
  /** Its latest slot is inside its window, has no outcome that stands, and has no process. */
  due: boolean;
}

/** Records what a job has missed, and says whether it needs starting. One that is running is left. */
export function review(parts: Records, job: JobSettings): Review {
  const { root, clock } = parts;
  const release = tryLock(root, job.name);
  if (!release) return { missed: 0, due: false };
  try {
    settle(root);
    pruneMarkers(root, job.name);
    const nowMs = clock.now();
    const schedule = activeSchedule(job);
    const missed = accountForSlots(root, job.name, schedule, nowMs);
    const run = schedule && latestRun(job.name, schedule, nowMs);
    if (!run || nowMs >= run.closesMs) return { missed, due: false };

    const earlier = readRun(root, run.id);
    const stillBlocked = (): boolean =>
      earlier?.outcome === "blocked" && hindrance(parts, job, run.slot)?.outcome === "blocked";
    return { missed, due: !earlier || (mayStillRun(earlier) && !stillBlocked()) };
  } finally {
    release();
  }
}
