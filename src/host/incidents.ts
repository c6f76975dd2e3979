import type { JobSettings } from "../check/job.ts";
import { describeProblem, type Problem } from "../core/errors.ts";
import type { Outcome, RunRecord } from "../core/run.ts";
import { clip, oneLine, plural } from "../core/text.ts";
import type { Rig } from "../rig/rig.ts";
import { slotFromIso } from "../schedule/slot.ts";
import { backupProblems } from "../store/backup-record.ts";
import { exhaustedIssues } from "../store/claims.ts";
import { readHead } from "../store/heads.ts";
import { listTray } from "../store/outbox.ts";
import type { Root } from "../store/root.ts";
import { spaceAt } from "../store/space.ts";
import { listWaiting } from "../store/waiting.ts";

/** Something that is wrong for a while. Its key stays the same for as long as it lasts. */
export interface Incident {
  key: string;
  text: string;
  /** What to say when it is over, if anything. */
  recovery?: string;
}

/** How one job stands. With no incident it may still not be well: paused, say, or blocked. */
export interface JobHealth {
  job: string;
  /** Its latest. */
  outcome: Outcome | undefined;
  /** How many slots it has ever missed. */
  missed: number;
  incident: Incident | undefined;
  /** Its latest run went through its steps, and nothing went wrong. */
  isWell: boolean;
}

const LONGEST_REASON = 300;
const JOB_PREFIX = "job ";
const GOOD_OUTCOMES: Outcome[] = ["committed", "skipped", "waiting"];

export function healthOfJob(root: Root, job: JobSettings): JobHealth {
  const { last, missed = 0 } = readHead(root, job.name);
  return {
    job: job.name,
    outcome: last?.outcome,
    missed,
    incident: job.enabled && last ? incidentOf(job, last, root.clock.now()) : undefined,
    isWell: last !== undefined && wentWell(last),
  };
}

/** Such a job would only be heard of as missing its slots, or if it has none, never. */
export function invalidJobs(problems: Problem[]): Incident[] {
  return problems.map((problem) => ({
    key: `invalid ${problem.file}`,
    text: `A job is invalid, and will not run: ${brief(describeProblem(problem))}`,
    recovery: `${problem.file} is valid again.`,
  }));
}

/** What is wrong with no job in particular, and what waits for a person. */
export function rootIncidents(rig: Rig, root: Root, hostProblems: string[]): Incident[] {
  const space = spaceAt(root.dir);
  const host = hostProblems.map((text) => ({
    key: "host",
    text,
    recovery: "The timers are in order again.",
  }));
  const backup = backupProblems(rig, root).map((problem) => ({
    key: "backup",
    text: `Backups: ${problem}`,
    recovery: "Backups work again.",
  }));
  const disk = {
    key: "disk",
    text: `Space is low: ${space.detail}.`,
    recovery: "The disk has room again.",
  };
  return [...forAPerson(root), ...host, ...backup, ...(space.low ? [disk] : [])];
}

export function jobKey(job: string): string {
  return JOB_PREFIX + job;
}

export function isJobKey(key: string): boolean {
  return key.startsWith(JOB_PREFIX);
}

/** A person ends each of these, and so needs no word of its end. */
function forAPerson(root: Root): Incident[] {
  const waiting = listWaiting(root).map(({ id, digest, question }) => ({
    key: `waiting ${id} ${digest}`,
    text: `${id} is waiting for approval: ${brief(question)} (cronrig show ${id})`,
  }));
  const lost = listTray(root, "undelivered")
    .filter(({ letter }) => letter.job !== null)
    .map(({ letter, tracking }) => ({
      key: `undelivered ${letter.to}`,
      text: `A message to ${letter.to} was given up: ${tracking.error} (cronrig outbox)`,
    }));
  const issues = exhaustedIssues(root).map(({ name, failures, told }) => ({
    key: `issue ${name}`,
    text: `Gave up on ${name} after ${plural(failures, "failed run")} (cronrig show ${told})`,
  }));
  return [...waiting, ...lost, ...issues];
}

function incidentOf(job: JobSettings, last: RunRecord, nowMs: number): Incident | undefined {
  const trouble = troubleWith(job, last, nowMs);
  if (trouble === undefined) return undefined;
  const reason = brief(
    (last.outcome === "failed" ? last.reason : (last.warnings?.[0] ?? last.reason)) ?? "",
  );
  // One spent budget stops every job, and is one piece of news.
  if (/(^|: )budget\.\w+ is /.test(reason)) {
    const text = `The budget is spent, which stopped ${last.id}: ${reason}`;
    return { key: "budget", text, recovery: "Jobs fit the budget again." };
  }
  const text = `${job.name} ${trouble}: ${reason} (cronrig show ${last.id})`;
  return { key: jobKey(job.name), text, recovery: `${job.name} has recovered.` };
}

function troubleWith(
  { schedule }: JobSettings,
  last: RunRecord,
  nowMs: number,
): string | undefined {
  if (last.outcome === "failed" || last.warnings) return "is failing";
  if (last.outcome === "missed") return "is missing its slots";
  const closesMs = schedule?.closesAt(slotFromIso(last.slot)) ?? 0;
  return last.outcome === "blocked" && nowMs >= closesMs ? "is blocked" : undefined;
}

function wentWell(run: RunRecord): boolean {
  return GOOD_OUTCOMES.includes(run.outcome) && !run.warnings && !run.passedOver;
}

function brief(text: string): string {
  return clip(oneLine(text), LONGEST_REASON);
}
