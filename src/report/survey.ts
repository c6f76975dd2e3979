import { activeSchedule, type JobSettings } from "../check/job.ts";
import { DAY_MS } from "../core/duration.ts";
import { asFault } from "../core/errors.ts";
import { addUsage, NO_USAGE, type Outcome, type RunRecord, type Usage } from "../core/run.ts";
import { shiftDate } from "../schedule/slot.ts";
import { instantOf } from "../schedule/zone.ts";
import { type JobHead, readHead } from "../store/heads.ts";
import { describeOpen, openRuns } from "../store/open-runs.ts";
import type { Root } from "../store/root.ts";
import { parseRunId } from "../store/run-paths.ts";
import { bySlot, missedRun, recordedJobs, runsOn } from "../store/runs.ts";
import { lostSlots } from "../store/slots.ts";
import { type Day, OUTCOMES, summariseDay } from "./marks.ts";
import { Sample } from "./sample.ts";

export const FLAWS = ["warnings", "tolerated"] as const;

/** All that a report knows of one job. It holds a few runs, however many the span has. */
export interface JobSurvey {
  name: string;
  /** Undefined if the rig no longer has the job. */
  settings: JobSettings | undefined;
  days: Map<string, Day>;
  /** Whether some day had more than one slot. */
  frequent: boolean;
  runs: number;
  usage: Usage;
  outcomes: Partial<Record<Outcome, { count: number; latest: RunRecord }>>;
  approved: Sample;
  rejected: Sample;
  malformed: Sample;
  changed: Sample;
  /** Runs that went on in spite of a warning, or without some of their items. */
  warnings?: { count: number; latest: RunRecord };
  tolerated?: { count: number; latest: RunRecord };
  /** Runs that committed after asking a model. */
  answered: Sample;
}

/** Reads the root for a report, which must come out even if some files are damaged. */
export class Reader {
  readonly faults = new Set<string>();

  constructor(readonly root: Root) {}

  attempt<T>(read: (root: Root) => T): T | undefined {
    try {
      return read(this.root);
    } catch (error) {
      const fault = asFault(error);
      if (!fault) throw error;
      this.faults.add(fault.message);
      return undefined;
    }
  }
}

/** The rig's jobs, then any others that ran on these dates. Reads one job's day at a time. */
export function survey(reader: Reader, jobs: JobSettings[], dates: string[]): JobSurvey[] {
  const names = new Set([...jobs.map(({ name }) => name), ...recordedJobs(reader.root)]);
  // A job's own zone may be a day ahead of the rig's.
  const reach = [...dates, ...dates.slice(-1).map((date) => shiftDate(date, 1))];
  return [...names].flatMap((name) => {
    const settings = jobs.find((job) => job.name === name);
    const job = emptySurvey(name, settings);
    const head = reader.attempt((root) => readHead(root, name)) ?? {};
    const open = reader.attempt((root) =>
      openRuns(root, name).map((run) => describeOpen(root, run)),
    );
    for (const date of reach) {
      const runs = [
        ...unrecordedOn(settings, head, date, reader.root.clock.now()),
        ...(reader.attempt((root) => runsOn(root, name, date)) ?? []),
        ...(open ?? []).filter(({ slot }) => slot.startsWith(date)),
      ];
      // Of two accounts of one run, the later in that list is the better.
      addDay(job, date, [...new Map(runs.map((run) => [run.id, run])).values()].sort(bySlot));
    }
    return settings || job.runs > 0 ? [job] : [];
  });
}

export function countOf(job: JobSurvey, outcome: Outcome): number {
  return job.outcomes[outcome]?.count ?? 0;
}

/** The outcomes that some run had, the good ones first. */
export function seenOutcomes(jobs: JobSurvey[]): Outcome[] {
  const order = new Set<Outcome>(["committed", "skipped", ...OUTCOMES]);
  return [...order].filter((outcome) => jobs.some(({ outcomes }) => outcomes[outcome]));
}

function emptySurvey(name: string, settings: JobSettings | undefined): JobSurvey {
  return {
    name,
    settings,
    days: new Map(),
    frequent: false,
    runs: 0,
    usage: NO_USAGE,
    outcomes: {},
    approved: new Sample(),
    rejected: new Sample(),
    malformed: new Sample(),
    changed: new Sample(),
    answered: new Sample(),
  };
}

/** While its timer is dead, nothing records a job's missed slots. They are missed all the same. */
function unrecordedOn(
  job: JobSettings | undefined,
  { slots }: JobHead,
  date: string,
  nowMs: number,
): RunRecord[] {
  const schedule = job && activeSchedule(job);
  if (!schedule || !slots) return [];
  if (slots.fromMs > Date.parse(date) + 2 * DAY_MS) return [];
  const fromMs = Math.max(slots.fromMs, instantOf(schedule.zone, Date.parse(date)));
  const runs: RunRecord[] = [];
  for (const slot of lostSlots({ slots: { ...slots, fromMs } }, schedule, nowMs)) {
    if (!slot.iso.startsWith(date)) break;
    runs.push(missedRun(job.name, slot.iso));
  }
  return runs;
}

function addDay(job: JobSurvey, date: string, runs: RunRecord[]): void {
  if (runs.length === 0) return;
  job.days.set(date, summariseDay(runs));
  job.frequent ||= runs.filter(({ id }) => !parseRunId(id)?.byHand).length > 1;
  job.runs += runs.length;
  for (const run of runs) {
    const { outcome, decisions = [] } = run;
    const approvals = decisions.filter(({ approved }) => approved).length;
    job.usage = addUsage(job.usage, run.usage);
    job.outcomes[outcome] = { count: countOf(job, outcome) + 1, latest: run };
    job.approved.add(run, approvals);
    job.rejected.add(run, decisions.length - approvals);
    job.malformed.add(run, run.malformed ?? 0);
    for (const flaw of FLAWS) {
      if (run[flaw]) job[flaw] = { count: (job[flaw]?.count ?? 0) + 1, latest: run };
    }
    if (outcome !== "committed") continue;
    job.changed.add(run, run.files.length);
    if (run.models?.length) job.answered.add(run);
  }
}
