import { checkRig } from "../../check/validate.ts";
import { formatDuration } from "../../core/duration.ts";
import { oneLine } from "../../core/text.ts";
import { type Release, shortCommit } from "../../host/release.ts";
import { type Status, statusOf } from "../../report/status.ts";
import { Problems } from "../../rig/problems.ts";
import { readBackupRecord } from "../../store/backup-record.ts";
import type { Result } from "../command.ts";
import { EXIT } from "../exit.ts";
import { outcomeText, slotText } from "../run-text.ts";
import type { Session } from "../session.ts";
import { lines, styled, table } from "../text.ts";

export default async function (session: Session): Promise<Result> {
  const status = await gatherStatus(session);
  const release = session.installed ?? session.running;
  const rows = status.jobs.map(({ job, last, next, paused, timer }) => [
    job,
    last ? outcomeText(last.outcome) : styled("dim", "never run"),
    last ? slotText(last.slot) : "",
    paused ? styled("yellow", "paused") : next ? slotText(next) : "",
    timer ?? "",
  ]);
  const problems = status.problems.map((problem) => styled("red", `! ${oneLine(problem)}`));
  const { rig, root, clock } = session.deployed;
  const { good } = readBackupRecord(root);
  const age = good && formatDuration(Math.max(clock.now() - Date.parse(good.at), 0));
  const backup = age ? `The last good backup is ${age} old.` : "There is no backup yet.";
  const deployment = release
    ? `Timers run the release of ${shortCommit(release.commit)}.`
    : "No timers are installed for this checkout and root.";
  return {
    json: {
      ok: status.ok,
      jobs: status.jobs,
      problems: status.problems,
      release: release?.commit ?? null,
      backup: good ?? null,
    },
    text: lines([
      table(rows, ["JOB", "LAST", "SLOT", "NEXT", release ? "TIMER" : ""]),
      "",
      styled("dim", rig.backup ? `${deployment} ${backup}` : deployment),
      ...(status.ok ? [styled("green", "Nothing needs attention.")] : problems),
    ]),
    exit: status.ok ? EXIT.ok : EXIT.failed,
  };
}

export interface Gathered extends Status {
  /** Those of the problems that are the machine's. */
  hostProblems: string[];
}

/** Of the jobs that really run: an installed checkout's own edits show only as drift. */
export async function gatherStatus(session: Session): Promise<Gathered> {
  const { rig, root, jobs } = session.deployed;
  const invalid = new Problems();
  const status = statusOf(rig, root, checkRig(jobs, invalid), invalid.list());
  const release = session.installed ?? session.running;
  return release ? withHost(session, release, status) : { ...status, hostProblems: [] };
}

async function withHost(session: Session, release: Release, status: Status): Promise<Gathered> {
  const { checkoutDrift, healthOf } = await import("../../host/drift.ts");
  const { machineOf } = await import("../deploy/site.ts");
  const machine = machineOf(session);
  const failed = status.jobs.filter(({ last }) => last?.outcome === "failed").map(({ job }) => job);
  if (readBackupRecord(session.root).error !== undefined) failed.push("backup");
  const [drift, health] = await Promise.all([
    session.installed ? checkoutDrift(machine, release) : [],
    healthOf(machine, release, new Set(failed)),
  ]);
  const problems = [...drift, ...health.problems, ...status.problems];
  const jobs = status.jobs.map((row) => ({ ...row, timer: health.timers.get(row.job) }));
  return { ok: problems.length === 0, jobs, problems, hostProblems: health.problems };
}
