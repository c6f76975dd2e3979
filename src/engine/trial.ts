import type { Job } from "../check/job.ts";
import type { JournalEntry, RunRecord } from "../core/run.ts";
import { listSeeds } from "../rig/seeds.ts";
import { settle } from "../store/finish.ts";
import type { JournalWriter } from "../store/journal.ts";
import { freshSeeds } from "../store/seeds.ts";
import { checkTargets } from "../store/targets.ts";
import { hindrance } from "./after.ts";
import { applyEdit, type Draft } from "./draft.ts";
import { pursue, unstarted } from "./loop.ts";
import { Memory } from "./memory.ts";
import type { Parts, Run } from "./parts.ts";
import { rootView, type View } from "./view.ts";

/** A run that left no trace, and what it would have committed. */
export interface Trial {
  run: RunRecord;
  changes: Proposed[];
}

export interface Proposed {
  path: string;
  before: string | undefined;
  after: string;
}

const nothing = (): void => undefined;
const NO_JOURNAL: JournalWriter = { note: nothing, write: nothing, flush: nothing, close: nothing };

/** Runs a job on the real state and commits nothing. Its calls are real, and are budgeted. */
export async function dryRun(parts: Parts, job: Job, run: Run): Promise<Trial> {
  const { root } = parts;
  settle(root);
  const hindered = hindrance(parts, job, run.slot);
  if (hindered) return { run: unstarted(job, run, hindered.outcome, hindered.reason), changes: [] };
  const seeds = freshSeeds(root, listSeeds(parts.rig.dir));
  return trial(parts, job, run, () => rootView(root, seeds), []);
}

export async function trial(
  parts: Parts,
  job: Job,
  run: Run,
  view: () => View,
  known: JournalEntry[],
): Promise<Trial> {
  let changes: Proposed[] = [];
  const ended = await pursue(parts, job, run, {
    memory: new Memory(known, NO_JOURNAL, undefined),
    view,
    record(record, draft) {
      parts.budget.close();
      checkTargets(parts.root, draft?.changes() ?? []);
      changes = draft ? proposedBy(draft, view()) : [];
      return { kind: "recorded", run: record };
    },
  });
  return { run: ended, changes };
}

/** An append is shown alone, since it holds whatever the file has become by then. */
export function proposedBy(draft: Draft, view: View): Proposed[] {
  return draft.paths().flatMap((path) => {
    const edit = draft.editOf(path);
    const before = edit?.kind === "append" ? "" : view.read(path)?.toString();
    return edit ? [{ path, before, after: applyEdit(before ?? "", edit) }] : [];
  });
}
