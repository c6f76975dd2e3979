import type { RunRecord } from "../core/run.ts";
import { formatCost, grouped } from "../core/text.ts";
import { answersOf } from "./answers.ts";
import { code, excerpt, fenced, leftOut, pad, PAGE_COLUMNS, section, table } from "./markdown.ts";
import { countOf, type JobSurvey, type Reader } from "./survey.ts";

const MAX_FAMILIES = 6;
const MAX_VARIANTS = 6;
const MAX_STEPS = 3;
const MAX_LINES = 40;
const GUTTER = " │ ";
const HALF_COLUMNS = Math.floor((PAGE_COLUMNS - GUTTER.length) / 2);

const MEASURES: Record<string, (job: JobSurvey) => string> = {
  runs: ({ runs }) => grouped(runs),
  committed: (job) => grouped(countOf(job, "committed")),
  failed: (job) => grouped(countOf(job, "failed")),
  "judge approved": ({ approved }) => grouped(approved.total),
  "judge rejected": ({ rejected }) => grouped(rejected.total),
  "malformed answers": ({ malformed }) => grouped(malformed.total),
  "tokens in": ({ usage }) => grouped(usage.input),
  "tokens out": ({ usage }) => grouped(usage.output),
  cost: ({ usage }) => formatCost(usage.cost),
};

export function variantsSection(reader: Reader, jobs: JobSurvey[]): string[] {
  // By name, since a job that has left the rig has nothing else.
  const variants = jobs.filter(({ name }) => name.includes("."));
  const families = [...new Set(variants.map(familyOf))]
    .map((family) => ({ family, members: variants.filter((job) => familyOf(job) === family) }))
    .filter(({ members }) => members.length > 1 && members.some(({ runs }) => runs > 0));

  const blocks = families.slice(0, MAX_FAMILIES).flatMap(({ family, members }) => {
    const shown = members.slice(0, MAX_VARIANTS);
    const rows = Object.entries(MEASURES)
      .map(([label, measure]) => [label, ...shown.map(measure)])
      .filter(([, ...cells]) => cells.some((cell) => Number(cell) !== 0));
    return section(`### ${code(family)}`, [
      table(["", ...shown.map((job) => code(variantOf(job.name)))], rows),
      ...leftOut(members.length - shown.length, "variant"),
      ...latestAnswers(reader, shown),
    ]);
  });
  return section("## Variants", [...blocks, ...leftOut(families.length - MAX_FAMILIES, "job")]);
}

/** For the latest slot that all have answered; failing that, for each one's own latest. */
function latestAnswers(reader: Reader, jobs: JobSurvey[]): string[] {
  const samples = jobs.map(({ answered }) => answered.runs).filter((runs) => runs.length > 0);
  const shared = samples[0]?.findLast(({ slot }) =>
    samples.every((runs) => runs.some((run) => run.slot === slot)),
  );
  const runs = samples.flatMap(
    (sample) => sample.findLast(({ slot }) => !shared || slot === shared.slot) ?? [],
  );
  if (runs.length < 2) return [];
  const answers = runs.map((run) => ({ run, byPlace: answersOf(reader, run) }));
  const places = [...new Set(answers.flatMap(({ byPlace }) => [...byPlace.keys()]))];
  const blocks = places.slice(0, MAX_STEPS).flatMap((place) => {
    const columns = answers.map(({ run, byPlace }) => column(run, byPlace.get(place)));
    return [`The latest answers to step ${code(place)}:`, fenced(inPairs(columns))];
  });
  return [...blocks, ...leftOut(places.length - MAX_STEPS, "step")];
}

function column({ job, slot }: RunRecord, answer = "(not asked)"): string[] {
  const heading = `${variantOf(job)}, ${slot.slice(0, 10)} ${slot.slice(11, 16)}`;
  return [heading, "─".repeat(HALF_COLUMNS), ...excerpt(answer, MAX_LINES, HALF_COLUMNS)];
}

function inPairs([left = [], right = [], ...rest]: string[][]): string[] {
  const lines = Array.from(
    { length: Math.max(left.length, right.length) },
    (_, line) => pad(left[line] ?? "", HALF_COLUMNS) + GUTTER + (right[line] ?? ""),
  );
  return rest.length > 0 ? [...lines, "", ...inPairs(rest)] : lines;
}

function familyOf({ name }: JobSurvey): string {
  return name.slice(0, name.indexOf("."));
}

function variantOf(job: string): string {
  return job.slice(job.indexOf(".") + 1);
}
