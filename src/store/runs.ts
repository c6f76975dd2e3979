import { NO_USAGE, type RunRecord } from "../core/run.ts";
import { byText } from "../core/text.ts";
import { runId } from "../schedule/slot.ts";
import { type Folder, parentOf } from "./folder.ts";
import { dayFolder, missedPath, outcomePath, parseRunId } from "./run-paths.ts";

export const MISSED_REASON = "nothing started inside the window";

export function missedRun(job: string, slot: string): RunRecord {
  return {
    id: runId(job, { iso: slot }),
    job,
    slot,
    outcome: "missed",
    reason: MISSED_REASON,
    attempts: 0,
    usage: NO_USAGE,
    files: [],
  };
}

/** The ISO slots of one day on which nothing started. */
export function missedSlots(root: Folder, job: string, date: string): string[] {
  return root.readJson<string[]>(missedPath(job, date)) ?? [];
}

/** A run's recorded outcome. */
export function readRun(root: Folder, id: string): RunRecord | undefined {
  const name = parseRunId(id);
  if (!name) return undefined;
  const run = root.readJson<RunRecord>(outcomePath(id));
  if (run || name.byHand) return run;
  const missed = missedSlots(root, name.job, name.date).includes(name.slot);
  return missed ? missedRun(name.job, name.slot) : undefined;
}

/** Those that exist of its outcome and its journals. */
export function filesOfRun(root: Folder, id: string): string[] {
  const stem = outcomePath(id).slice(0, -"json".length);
  const folder = parentOf(stem);
  const paths = root.names(folder).map((name) => `${folder}/${name}`);
  return paths.filter((path) => path.startsWith(stem));
}

/** Every job that has left a record, even if the rig no longer has it. */
export function recordedJobs(root: Folder): string[] {
  return root.names("runs");
}

/** The local dates on which a job has records, oldest first. */
export function runDates(root: Folder, job: string): string[] {
  return root.names(`runs/${job}`);
}

/** One job's recorded runs of one local date, oldest first. */
export function runsOn(root: Folder, job: string, date: string): RunRecord[] {
  return load(listDay(root, job, date));
}

/** The latest `count` recorded runs of these jobs, oldest first. Reads no further back. */
export function latestRuns(root: Folder, jobs: string[], count: number): RunRecord[] {
  const days = jobs.flatMap((job) => runDates(root, job).map((date) => ({ job, date })));
  days.sort((a, b) => byText(b.date, a.date));

  let listed: Listed[] = [];
  let cutoffMs = -Infinity;
  for (const { job, date } of days) {
    if (Date.parse(`${date}T23:59:59-12:00`) < cutoffMs) break;
    for (const run of listDay(root, job, date)) listed.push(run);
    if (listed.length >= count && cutoffMs === -Infinity) cutoffMs = cutoff(listed, count);
  }
  cutoffMs = cutoff(listed, count);
  listed = listed.filter(({ minuteMs }) => minuteMs >= cutoffMs);
  return load(listed).slice(-count);
}

export function bySlot(a: RunRecord, b: RunRecord): number {
  const order = ({ ledger }: RunRecord): number => ledger ?? Number.MAX_SAFE_INTEGER;
  return Date.parse(a.slot) - Date.parse(b.slot) || order(a) - order(b) || byText(a.id, b.id);
}

/** A run that is known from its name alone. */
interface Listed {
  minuteMs: number;
  read(): RunRecord | undefined;
}

function listDay(root: Folder, job: string, date: string): Listed[] {
  const runs = new Map<string, Listed>();
  for (const slot of missedSlots(root, job, date)) {
    const read = (): RunRecord => missedRun(job, slot);
    runs.set(runId(job, { iso: slot }), { minuteMs: Date.parse(slot), read });
  }
  for (const { name: file } of root.list(dayFolder(job, date))) {
    const id = `${job}/${date}T${file.slice(0, -".json".length)}`;
    const name = file.endsWith(".json") ? parseRunId(id) : undefined;
    if (name) runs.set(id, { minuteMs: Date.parse(name.slot), read: () => readRun(root, id) });
  }
  return [...runs.values()];
}

function cutoff(listed: Listed[], count: number): number {
  return listed.map(({ minuteMs }) => minuteMs).sort((a, b) => b - a)[count - 1] ?? -Infinity;
}

function load(listed: Listed[]): RunRecord[] {
  return listed.flatMap((run) => run.read() ?? []).sort(bySlot);
}
