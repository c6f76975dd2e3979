import { activeSchedule, type JobSettings } from "../check/job.ts";
import { latestRun, mayStillRun } from "../engine/fire.ts";
import { unstarted } from "../engine/loop.ts";
import { writeBackupRecord } from "../store/backup-record.ts";
import { highestListed, recordPath } from "../store/ledger.ts";
import { listTray, moveLetter, track } from "../store/outbox.ts";
import { passedOver, recordOutcome } from "../store/outcomes.ts";
import { pause } from "../store/pauses.ts";
import type { Root } from "../store/root.ts";
import { readRun } from "../store/runs.ts";
import { accountForSlots } from "../store/slots.ts";
import { type Source, withSnapshot } from "./snapshot.ts";
import { checkConfirmation, checkSwappable, swap } from "./swap.ts";
import { stateDigest } from "./walk.ts";

export interface Restoring extends Source {
  jobs: string[];
  /** Of those jobs that can be read. */
  settings: JobSettings[];
  confirm: string | undefined;
  /** Throws if the root has changed since the operator's backup of it. */
  checkCovered: (() => void) | undefined;
}

export interface Restored {
  /** Where the root that was replaced is now. */
  previous: string | null;
  /** How many messages await the operator's word. */
  held: number;
}

export function restore(restoring: Restoring): Promise<Restored> {
  const { root, snapshot, jobs, settings, confirm, checkCovered } = restoring;
  checkSwappable(root);
  return withSnapshot(restoring, async (restored) => {
    restored.disown();
    // The old box may still be alive, and two must not both post.
    pause(restored, jobs, "the job has been paused since a restore");
    const held = holdMessages(restored);
    for (const job of settings) skipOpenSlot(restored, job);
    const at = new Date(snapshot.time).toISOString();
    writeBackupRecord(restored, { good: { id: snapshot.id, at } });
    const previous = await swap(root, restored, jobs, () => {
      checkCovered?.();
      const danger = dangerOfReplacing(root, restored);
      if (danger) checkConfirmation(root, confirm, danger);
    });
    return { previous, held };
  });
}

/** What was queued at the time of a backup has most likely gone out since. */
function holdMessages(root: Root): number {
  const queued = listTray(root, "outbox");
  for (const { name, tracking } of queued) {
    track(root, name, { ...tracking, error: "held since a restore: it may have gone out already" });
    moveLetter(root, name, "outbox", "undelivered");
  }
  return queued.length;
}

/** The snapshot cannot tell whether the old box went on to run it. */
function skipOpenSlot(root: Root, job: JobSettings): void {
  const schedule = activeSchedule(job);
  if (!schedule) return;
  const nowMs = root.clock.now();
  const slot = latestRun(job.name, schedule, nowMs);
  const replaces = readRun(root, slot.id);
  if (nowMs >= slot.closesMs || (replaces && !mayStillRun(replaces))) return;
  accountForSlots(root, job.name, schedule, nowMs);
  const run = unstarted(job, slot, "skipped", "it may have run before the restore");
  recordOutcome(root, { run: passedOver(run), replaces });
}

/** It parses nothing in the root, which may well be damaged. */
function dangerOfReplacing(root: Root, restored: Root): string | undefined {
  if (root.names("").length === 0) return undefined;
  if (!root.has("root.json")) return `${root.dir} is not empty, and may be no root at all.`;
  const digest = stateDigest(root);
  if (digest === 0n && root.names("runs").length === 0) return undefined;
  const head = recordPath(highestListed(root));
  if (digest === stateDigest(restored) && root.hash(head) === restored.hash(head)) return undefined;
  return `${root.dir} has state or runs that this snapshot lacks.`;
}
