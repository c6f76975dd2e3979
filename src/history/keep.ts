// Every removal is a commit. So a kill cannot leave one half done, a commit that counted on a
// stored version is overtaken and stores it again, and `verify` can tell old age from loss.
import { DAY_MS, parseDuration } from "../core/duration.ts";
import type { Rig } from "../rig/rig.ts";
import { commit } from "../store/commit.ts";
import { tryLock } from "../store/lock.ts";
import { replaceFile } from "../store/replace-file.ts";
import type { Root } from "../store/root.ts";
import { journalPath } from "../store/run-paths.ts";
import { readRun, recordedJobs } from "../store/runs.ts";
import { type Journaled, journaledRuns } from "./journals.ts";
import { VersionUse } from "./version-use.ts";

const STAMP = "keep.stamp";
/** Few enough that a job's commit is never held up for long. */
const BATCH = 200;

/** Applies the rig's `keep`, unless that was last tried within a day. */
export function ageOut(rig: Rig, root: Root): void {
  const { journals, versions } = rig.file.keep ?? {};
  if (journals === undefined && versions === undefined) return;
  const nowMs = root.clock.now();
  const lastMs = Date.parse(root.read(STAMP)?.toString().trim() ?? "");
  if (Math.abs(nowMs - lastMs) < DAY_MS) return;
  replaceFile(root.path(STAMP), `${new Date(nowMs).toISOString()}\n`);

  if (journals !== undefined) ageJournals(root, nowMs - parseDuration(journals));
  if (versions !== undefined) ageVersions(root, nowMs - parseDuration(versions));
}

function ageVersions(root: Root, cutoffMs: number): void {
  const use = new VersionUse(root, cutoffMs);
  for (const paths of batches(use.unneeded())) {
    remove(root, (number) => {
      use.catchUp(number - 1);
      return paths.filter((path) => !use.needs(path));
    });
  }
}

function ageJournals(root: Root, cutoffMs: number): void {
  for (const job of recordedJobs(root)) {
    for (const runs of batches(journaledRuns(root, job))) {
      const old = runs.filter(({ id }) => endedBefore(root, id, cutoffMs));
      // The lock keeps `run --slot` from taking up a failed run as its journal goes.
      const release = old.length > 0 ? tryLock(root, job) : undefined;
      if (!release) continue;
      try {
        remove(root, () => old.filter(({ id }) => endedBefore(root, id, cutoffMs)).flatMap(files));
      } finally {
        release();
      }
    }
  }
}

function endedBefore(root: Root, id: string, cutoffMs: number): boolean {
  const run = readRun(root, id);
  if (!run || run.outcome === "waiting" || isMarkedOpen(root, id)) return false;
  return Date.parse(run.ended ?? run.slot) < cutoffMs;
}

/** A failed run that was taken up again has its old outcome, and is open all the same. */
function isMarkedOpen(root: Root, id: string): boolean {
  return root.names("open").some((marker) => marker.startsWith(`${id.replace("/", "@")}@`));
}

function files({ id, files: count }: Journaled): string[] {
  return Array.from({ length: count }, (_, index) => journalPath(id, index + 1));
}

function remove(root: Root, choose: (number: number) => string[]): void {
  commit(root, (number) => {
    const paths = choose(number).filter((path) => root.has(path));
    if (paths.length === 0) return undefined;
    return { cause: "keep", changes: paths.map((path) => ({ kind: "delete", path })) };
  });
}

function* batches<Item>(items: Iterable<Item>): Generator<Item[], void> {
  let batch: Item[] = [];
  for (const item of items) {
    if (batch.push(item) < BATCH) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}
