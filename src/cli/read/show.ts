import { familyOf } from "../../check/catalogue.ts";
import { UsageError } from "../../core/errors.ts";
import type { RunRecord } from "../../core/run.ts";
import { suggest } from "../../core/text.ts";
import { findHistory, unknownFile } from "../../history/versions.ts";
import { describeOpen, openRuns } from "../../store/open-runs.ts";
import { readRun, runsOn } from "../../store/runs.ts";
import type { Result } from "../command.ts";
import type { Session } from "../session.ts";
import { listRuns, warnIfPending } from "./runs.ts";
import { type PathOptions, showPath } from "./show-path.ts";
import { showRun } from "./show-run.ts";

export default function (session: Session, input: PathOptions & { what: string }): Result {
  const { what, last, print } = input;
  const aboutFile = last !== undefined || print !== undefined;
  const run = aboutFile ? undefined : findRun(session, what);
  if (run) return showRun(session, run);
  const history = findHistory(session.root, what);
  if (history) return showPath(session, history, input);
  if (aboutFile) throw unknownFile(what);
  throw new UsageError(missingRun(session, what));
}

function missingRun({ jobs }: Session, name: string): string {
  const known = [...jobs.familyNames(), ...jobs.list().map((job) => job.name)];
  if (known.includes(name)) return `${name} has not run yet. Run it with: cronrig run ${name}`;
  const hint = suggest(name, known);
  const advice = hint.startsWith("Did") ? hint : "List the runs with: cronrig runs";
  return `there is no run or state file "${name}". ${advice}`;
}

/** A run by its id; or a job's latest, over all or as `job/2027-03-01` on one day. */
export function findRun(session: Session, name: string): RunRecord | undefined {
  const { root, jobs } = session;
  const members = /^[\w.-]+$/.test(name) ? jobs.members(familyOf(name)) : undefined;
  if (members?.some((job) => name === job.name || name === job.family)) {
    return listRuns(session, name, 1)[0];
  }
  warnIfPending(session);
  const open = openRuns(root).find(({ id }) => id === name);
  if (open) return describeOpen(root, open);
  const [, job, date] = /^(\w[\w.-]*)\/(\d{4}-\d\d-\d\d)$/.exec(name) ?? [];
  return job && date ? runsOn(root, job, date).at(-1) : readRun(root, name);
}
