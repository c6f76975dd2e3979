import type { RunRecord } from "../core/run.ts";
import { type Folder, tolerate } from "./folder.ts";
import { readJournal, tally } from "./journal.ts";
import { isLocked } from "./lock.ts";
import { parseRunId } from "./run-paths.ts";
import { readRun } from "./runs.ts";

// An empty file in open/ marks each run that has started and not ended. Its name carries the
// slot's seconds, which the id lacks.

export interface OpenRun {
  id: string;
  job: string;
  slot: string;
}

export function markOpen(root: Folder, run: OpenRun): void {
  tolerate(["EEXIST"], () => root.disk.create(root.path(markerPath(run))).close());
  // A scheduled run is found again by its slot; one by hand has only this.
  if (parseRunId(run.id)?.byHand) root.sync("open");
}

export function markEnded(root: Folder, run: OpenRun): void {
  root.remove(markerPath(run));
}

/** Runs that have started and have no outcome yet, oldest first within each job. */
export function openRuns(root: Folder, job?: string): OpenRun[] {
  return markedRuns(root, job).filter(({ id }) => {
    const ended = readRun(root, id);
    return ended === undefined || ended.outcome === "blocked";
  });
}

/** A process that dies just after its commit leaves its marker behind. The caller holds the job. */
export function pruneMarkers(root: Folder, job: string): void {
  for (const run of markedRuns(root, job)) {
    const ended = readRun(root, run.id);
    if (!ended || ended.outcome === "blocked") continue;
    const attempt = readJournal(root, run.id).entries.findLast((entry) => entry.type === "attempt");
    // A run that was taken up again has its old outcome, and is open all the same.
    const takenUpAgain = attempt !== undefined && attempt.replaces === ended.ledger;
    if (!takenUpAgain) markEnded(root, run);
  }
}

/** An open run as `status` and `runs` show it. */
export function describeOpen(root: Folder, run: OpenRun): RunRecord {
  const { attempts, usage } = tally(readJournal(root, run.id).entries);
  const running = isLocked(root, run.job);
  return {
    ...run,
    outcome: running ? "running" : "interrupted",
    reason: running ? null : "its process ended before the run did",
    attempts,
    usage,
    files: [],
  };
}

function markedRuns(root: Folder, wanted: string | undefined): OpenRun[] {
  return root.names("open").flatMap((marker) => {
    const [job = "", name = "", seconds = ""] = marker.split("@");
    const id = `${job}/${name}`;
    const parsed = wanted === undefined || wanted === job ? parseRunId(id) : undefined;
    if (!parsed) return [];
    return { id, job, slot: parsed.slot.slice(0, 17) + seconds + parsed.slot.slice(19) };
  });
}

function markerPath({ id, slot }: OpenRun): string {
  return `open/${id.replace("/", "@")}@${slot.slice(17, 19)}`;
}
