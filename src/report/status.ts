import { activeSchedule, type JobSettings } from "../check/job.ts";
import { describeProblem, type Problem } from "../core/errors.ts";
import { type RunRecord, type RunSummary, summarise } from "../core/run.ts";
import { plural } from "../core/text.ts";
import type { Rig } from "../rig/rig.ts";
import { backupProblems } from "../store/backup-record.ts";
import { pendingRecord } from "../store/finish.ts";
import { readHead } from "../store/heads.ts";
import { describeOpen, openRuns } from "../store/open-runs.ts";
import { listTray } from "../store/outbox.ts";
import type { Root } from "../store/root.ts";
import { parseRunId } from "../store/run-paths.ts";
import { lostSlots } from "../store/slots.ts";
import { spaceAt } from "../store/space.ts";
import { listWaiting } from "../store/waiting.ts";

export interface Status {
  ok: boolean;
  jobs: JobStatus[];
  problems: string[];
}

export interface JobStatus {
  job: string;
  last: RunSummary | null;
  /** The next slot. */
  next: string | null;
  paused: boolean;
  /** Its timer's state in systemd, if the rig is installed. */
  timer?: string;
}

/** How the root stands now. It reads each job's head, and none of its history. */
export function statusOf(rig: Rig, root: Root, jobs: JobSettings[], invalid: Problem[]): Status {
  const nowMs = root.clock.now();
  const open = new Map(openRuns(root).map((run) => [run.job, run]));
  const paused = root.names("paused");
  const problems = [
    ...invalid.map(describeProblem),
    ...rootProblems(root),
    ...heldUp(root),
    ...backupProblems(rig, root),
  ];

  const rows = jobs.map((job): JobStatus => {
    const { name, enabled } = job;
    const schedule = activeSchedule(job);
    const head = readHead(root, name);
    const started = open.get(name);
    const last = started ? describeOpen(root, started) : head.last;
    if (enabled && last) problems.push(...troubleWith(last));
    const [lost] = schedule ? lostSlots(head, schedule, nowMs) : [];
    if (lost && last?.outcome !== "running") {
      problems.push(
        `${name} has not been fired since its slot at ${lost.iso}. Run: cronrig doctor`,
      );
    }
    return {
      job: name,
      last: last ? summarise(last) : null,
      next: schedule?.next(nowMs).iso ?? null,
      paused: paused.includes(name),
    };
  });
  return { ok: problems.length === 0, jobs: rows, problems };
}

function troubleWith({ id, job, slot, outcome, reason, warnings = [] }: RunRecord): string[] {
  const again = `cronrig run ${job}${parseRunId(id)?.byHand ? "" : ` --slot ${slot}`}`;
  switch (outcome) {
    case "failed":
      return [`${id} failed: ${reason}. See: cronrig show ${id}`];
    case "missed":
      return [`${id} was missed: ${reason}. To run it late: ${again}`];
    case "blocked":
      return [`${id} is blocked: ${reason}`];
    case "interrupted":
      return [`${id} was interrupted. To resume it: ${again}`];
    default:
      return warnings.map((warning) => `${id} is ${outcome}, but ${warning}`);
  }
}

function rootProblems(root: Root): string[] {
  const problems: string[] = [];
  const pending = pendingRecord(root);
  if (pending) {
    problems.push(
      `commit ${pending.number} is safe, but its files are not all in place yet. ` +
        "The next run finishes it, or names what is in the way",
    );
  }
  const { low, detail } = spaceAt(root.dir);
  if (low) problems.push(`${detail}. Free some space, or set keep in rig.yaml`);
  const conflicts = root.names("conflicts").length;
  if (conflicts > 0) {
    problems.push(
      `${plural(conflicts, "commit")} met a hand edit, which was kept. The committed versions ` +
        `are in ${root.path("conflicts")}: merge what you want, then delete them`,
    );
  }
  return problems;
}

/** Changes that wait for a person, and messages that have not gone out. */
function heldUp(root: Root): string[] {
  const waiting = listWaiting(root).map(
    ({ id, question }) => `${id} is waiting for approval: ${question} See: cronrig show ${id}`,
  );
  const trays = [
    ["outbox", "not gone out yet"],
    ["undelivered", "been given up"],
  ] as const;
  const messages = trays.flatMap(([tray, state]) => {
    const stuck = listTray(root, tray).filter(({ tracking }) => tracking.error !== undefined);
    const last = stuck.at(-1);
    if (!last) return [];
    const count = plural(stuck.length, "message has", "messages have");
    return [
      `${count} ${state} (to ${last.letter.to}: ${last.tracking.error}). See: cronrig outbox`,
    ];
  });
  return [...waiting, ...messages];
}
