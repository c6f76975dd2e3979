import { grouped } from "../core/text.ts";
import { MAX_JOBS } from "./calendar.ts";
import { code, item, leftOut, quote, section, table } from "./markdown.ts";
import { latestOf, totalOf } from "./sample.ts";
import type { JobSurvey } from "./survey.ts";

const MAX_RUNS = 6;
const MAX_PER_RUN = 3;

export function decisionsSection(all: JobSurvey[]): string[] {
  const jobs = all.filter(({ approved, rejected }) => approved.total + rejected.total > 0);
  if (jobs.length === 0) return [];
  const rows = jobs
    .slice(0, MAX_JOBS)
    .map(({ name, approved, rejected }) => [
      code(name),
      grouped(approved.total),
      grouped(rejected.total),
    ]);
  const rejected = verdicts(jobs, "rejected");
  const approved = verdicts(jobs, "approved");
  return section("## Judge decisions", [
    table(["job", "approved", "rejected"], rows),
    ...leftOut(jobs.length - rows.length, "job"),
    [...rejected.items, ...approved.items].join("\n"),
    ...leftOut(rejected.others, "other rejection"),
    ...leftOut(approved.others, "other approval"),
  ]);
}

function verdicts(
  jobs: JobSurvey[],
  verdict: "approved" | "rejected",
): { items: string[]; others: number } {
  const samples = jobs.map((job) => job[verdict]);
  const items = latestOf(samples, MAX_RUNS).flatMap(({ id, decisions = [] }) =>
    decisions
      .filter(({ approved }) => approved === (verdict === "approved"))
      .slice(-MAX_PER_RUN)
      .map(({ place, reason }) =>
        item([`**${verdict}** in ${code(id)}, step ${code(place)}:`, ...quote(reason)]),
      ),
  );
  return { items, others: totalOf(samples) - items.length };
}
