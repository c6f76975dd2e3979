import type { RunRecord } from "../core/run.ts";
import { bySlot } from "../store/runs.ts";

/** The most runs of one kind that a section shows. */
const SAMPLE_RUNS = 12;

/** The latest of one job's runs of some kind, in flat memory. They are added oldest first. */
export class Sample {
  readonly runs: RunRecord[] = [];
  /** What all the runs hold together: decisions, answers or files. */
  total = 0;

  add(run: RunRecord, count = 1): void {
    if (count === 0) return;
    this.total += count;
    if (this.runs.push(run) > SAMPLE_RUNS) this.runs.shift();
  }
}

/** Newest first. Jobs take turns, so that a frequent one cannot crowd out a weekly one. */
export function latestOf(samples: Sample[], limit = SAMPLE_RUNS): RunRecord[] {
  return samples
    .flatMap(({ runs }) => runs.map((run, index) => ({ run, turn: runs.length - index })))
    .sort((a, b) => a.turn - b.turn || bySlot(b.run, a.run))
    .slice(0, limit)
    .map(({ run }) => run)
    .sort((a, b) => bySlot(b, a));
}

export function totalOf(samples: Sample[]): number {
  return samples.reduce((sum, { total }) => sum + total, 0);
}
