import type { Folder } from "../store/folder.ts";
import { dayFolder, parseRunId } from "../store/run-paths.ts";
import { recordedJobs, runDates } from "../store/runs.ts";

export interface Journaled {
  id: string;
  /** The number of its last journal file. */
  files: number;
}

/** Each of a job's runs that has a journal, reading one day's folder at a time. */
export function* journaledRuns(root: Folder, job: string): Generator<Journaled, void> {
  for (const date of runDates(root, job)) {
    const runs = new Map<string, number>();
    for (const name of root.names(dayFolder(job, date))) {
      const [, stem, number] = /^(.+)\.(\d{1,4})\.jsonl$/.exec(name) ?? [];
      const id = `${job}/${date}T${stem}`;
      if (stem && parseRunId(id)) runs.set(id, Math.max(runs.get(id) ?? 0, Number(number)));
    }
    for (const [id, files] of runs) yield { id, files };
  }
}

export function* allJournaledRuns(root: Folder): Generator<Journaled, void> {
  for (const job of recordedJobs(root)) yield* journaledRuns(root, job);
}
