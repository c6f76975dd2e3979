import type { Dependency, JobSettings } from "../check/job.ts";
import type { RunRecord } from "../core/run.ts";
import { runId, type Slot } from "../schedule/slot.ts";
import { readHead } from "../store/heads.ts";
import { parseRunId } from "../store/run-paths.ts";
import { readRun, runsOn } from "../store/runs.ts";
import type { Parts } from "./parts.ts";

export interface Hindrance {
  outcome: "blocked" | "skipped";
  reason: string;
}

type Records = Pick<Parts, "root" | "jobs">;

/** Why `after` keeps a slot from running, if it does. */
export function hindrance(parts: Records, job: JobSettings, slot: Slot): Hindrance | undefined {
  const found = job.after.flatMap((dependency) => unmet(parts, dependency, slot) ?? []);
  return found.find(({ outcome }) => outcome === "skipped") ?? found[0];
}

function unmet(parts: Records, dependency: Dependency, slot: Slot): Hindrance | undefined {
  const { job: name, sameDate } = dependency;
  const other = parts.jobs.settings(name);
  if (!other) return blocked(`it comes after ${name}, which is invalid. Run: cronrig validate`);

  const latest = other.schedule?.latest(slot.ms);
  const due = latest && (!sameDate || latest.date === slot.date) ? latest : undefined;
  const run = due && readRun(parts.root, runId(name, due));
  if (run?.outcome === "committed" || ranByHand(parts, dependency, due, slot)) return undefined;

  const skipped = run?.outcome === "skipped" ? run : skippedByHand(parts, dependency, due, slot);
  if (skipped) return { outcome: "skipped", reason: `${skipped.id} was skipped` };
  if (!other.enabled) return { outcome: "skipped", reason: `${name} is disabled` };
  const advice = `Run it with: cronrig run ${name}`;
  if (!due) return blocked(`${name} has not run${sameDate ? ` on ${slot.date}` : ""}. ${advice}`);
  const state = run ? `is ${run.outcome}` : "has not committed";
  return blocked(`it comes after ${runId(name, due)}, which ${state}. ${advice}`);
}

function ranByHand(
  { root }: Records,
  { job, sameDate }: Dependency,
  due: Slot | undefined,
  slot: Slot,
): boolean {
  const { byHand } = readHead(root, job);
  if (!byHand) return false;
  const candidates = sameDate
    ? runsOn(root, job, slot.date).filter(
        ({ id, outcome }) => outcome === "committed" && parseRunId(id)?.byHand,
      )
    : [byHand];
  return candidates.some((run) => Date.parse(run.slot) >= (due?.ms ?? 0));
}

/** The job's latest run, if that was by hand, stands in for the slot that is due, and skipped. */
function skippedByHand(
  { root }: Records,
  { job, sameDate }: Dependency,
  due: Slot | undefined,
  slot: Slot,
): RunRecord | undefined {
  const { last } = readHead(root, job);
  const name = last?.outcome === "skipped" ? parseRunId(last.id) : undefined;
  const counts = name?.byHand && (!sameDate || name.date === slot.date);
  return counts && last && Date.parse(last.slot) >= (due?.ms ?? 0) ? last : undefined;
}

function blocked(reason: string): Hindrance {
  return { outcome: "blocked", reason };
}
