import type { Job } from "../check/job.ts";
import { UsageError } from "../core/errors.ts";
import type { RunRecord } from "../core/run.ts";
import { settle } from "../store/finish.ts";
import { readRun } from "../store/runs.ts";
import { listWaiting, readWaiting, type Waiting } from "../store/waiting.ts";
import { demandSecrets } from "./attempt.ts";
import { fromNow, slotOf } from "./by-hand.ts";
import type { Parts } from "./parts.ts";
import { holding, recordEnd, start } from "./start.ts";

const EXPIRED = "nobody approved it in time";

/**
 * Runs the steps again, from the journal, and commits if they give the very change that was
 * approved. If the state has moved on and they give another, that one waits in its turn.
 */
export function approve(parts: Parts, job: Job, seen: Waiting): Promise<RunRecord> {
  const run = fromNow(parts, job, seen.id, slotOf(job, seen));
  return holding(parts, job, run, async () => {
    const replaces = recordOf(parts, seen.id);
    const waiting = readWaiting(parts.root, seen.id);
    if (!waiting) return replaces;
    if (hasExpired(parts, waiting)) return refuse(parts, seen.id, EXPIRED);
    // Inside the attempt, this would fail the run, and with it the change that was approved.
    demandSecrets(parts, job);
    return start(parts, job, run, { replaces, approved: seen });
  });
}

export function deny(parts: Parts, id: string): RunRecord {
  return refuse(parts, id, "the change was denied");
}

/** Nobody there means no. */
export function expireApprovals(parts: Parts): RunRecord[] {
  const expired = listWaiting(parts.root).filter((waiting) => hasExpired(parts, waiting));
  return expired.map(({ id }) => refuse(parts, id, EXPIRED));
}

function refuse(parts: Parts, id: string, reason: string): RunRecord {
  settle(parts.root);
  const run = recordOf(parts, id);
  return run.outcome === "waiting"
    ? recordEnd(parts, { ...run, outcome: "skipped", reason }, run)
    : run;
}

function hasExpired({ clock }: Parts, { expires }: Waiting): boolean {
  return clock.now() >= Date.parse(expires);
}

function recordOf({ root }: Parts, id: string): RunRecord {
  const run = readRun(root, id);
  if (run) return run;
  throw new UsageError(`there is no run "${id}". See what is waiting with: cronrig status`);
}
