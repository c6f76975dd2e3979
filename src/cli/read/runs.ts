import { familyOf } from "../../check/catalogue.ts";
import { UsageError } from "../../core/errors.ts";
import { type RunRecord, summarise } from "../../core/run.ts";
import { clip, oneLine, suggest } from "../../core/text.ts";
import { pendingRecord } from "../../store/finish.ts";
import { describeOpen, openRuns } from "../../store/open-runs.ts";
import { bySlot, latestRuns, recordedJobs } from "../../store/runs.ts";
import { type Result, wholeNumber } from "../command.ts";
import { outcomeText, usageText } from "../run-text.ts";
import type { Session } from "../session.ts";
import { styled, table } from "../text.ts";

export default function (session: Session, input: { job?: string; last?: string }): Result {
  const runs = listRuns(session, input.job, wholeNumber("--last", input.last ?? "100"));
  const rows = runs.map(({ id, outcome, usage, reason }) => [
    id,
    outcomeText(outcome),
    usageText(usage),
    styled("dim", clip(oneLine(reason ?? ""), 80)),
  ]);
  return { json: runs.map(summarise), text: rows.length > 0 ? table(rows) : "No runs yet." };
}

/** `name` is a job, or a file with variants. The rig need no longer have it. */
export function listRuns(session: Session, name: string | undefined, count: number): RunRecord[] {
  const { root } = session;
  const wanted = (job: string): boolean => [undefined, job, familyOf(job)].includes(name);
  const open = openRuns(root).filter(({ job }) => wanted(job));
  const jobs = recordedJobs(root).filter(wanted);
  if (name !== undefined && jobs.length + open.length === 0) {
    const known = [...session.jobs.familyNames(), ...session.jobs.list().map((job) => job.name)];
    if (!known.includes(name)) {
      throw new UsageError(`there is no job "${name}". ${suggest(name, [...new Set(known)])}`);
    }
  }
  warnIfPending(session);
  const ended = latestRuns(root, jobs, count).filter(
    (run) => !open.some(({ id }) => id === run.id),
  );
  return [...ended, ...open.map((run) => describeOpen(root, run))].sort(bySlot).slice(-count);
}

export function warnIfPending({ root, output }: Session): void {
  const pending = pendingRecord(root);
  if (!pending) return;
  output.log(
    styled("yellow", `commit ${pending.number} is not yet in place, so it may not show here`),
  );
}
