import type { Outcome } from "../core/run.ts";
import { plural } from "../core/text.ts";
import { bySlot } from "../store/runs.ts";
import { code, item, leftOut, quote, section } from "./markdown.ts";
import { FLAWS, type JobSurvey } from "./survey.ts";

const MAX_ITEMS = 20;
const TROUBLE: Outcome[] = ["waiting", "failed", "interrupted", "missed", "blocked"];
const FLAW_WORDS = { warnings: "with warnings", tolerated: "with failed items" };

/** `problems` are what is wrong now; the jobs add what went wrong during the span. */
export function attentionSection(problems: string[], jobs: JobSurvey[]): string[] {
  const current = [...new Set(problems)];
  const troubles = TROUBLE.flatMap((outcome) => jobs.flatMap((job) => trouble(job, outcome) ?? []));
  troubles.push(...FLAWS.flatMap((kind) => jobs.flatMap((job) => flaw(job, kind) ?? [])));
  // What a later commit has put behind it matters least.
  troubles.sort((a, b) => Number(a.mended) - Number(b.mended));
  if (current.length + troubles.length === 0) return ["## Needs attention", "Nothing."];

  const now = current.slice(0, MAX_ITEMS).map((problem) => item(quote(problem)));
  const past = troubles.slice(0, MAX_ITEMS).map(({ text }) => text);
  return section("## Needs attention", [
    ...section("### Now", [
      now.join("\n"),
      ...leftOut(current.length - now.length, "problem", "See `cronrig status`."),
    ]),
    ...section("### During these days", [
      past.join("\n"),
      ...leftOut(troubles.length - past.length, "item", "See `cronrig runs`."),
    ]),
  ]);
}

function trouble(job: JobSurvey, outcome: Outcome): { text: string; mended: boolean } | undefined {
  const found = job.outcomes[outcome];
  if (!found) return undefined;
  const { count, latest } = found;
  const committed = job.outcomes.committed?.latest;
  const mended = outcome !== "waiting" && committed !== undefined && bySlot(committed, latest) > 0;
  const since = mended ? " It has committed since." : "";
  const text = item([
    `${code(job.name)}: **${plural(count, "run")} ${outcome}**.${since}`,
    ...(latest.reason ? quote(latest.reason) : []),
    `See ${code(`cronrig show ${latest.id}`)}${count > 1 ? ", the latest" : ""}.`,
  ]);
  return { text, mended };
}

function flaw(
  job: JobSurvey,
  kind: (typeof FLAWS)[number],
): { text: string; mended: boolean } | undefined {
  const found = job[kind];
  if (!found) return undefined;
  const { count, latest } = found;
  const text = item([
    `${code(job.name)}: **${plural(count, "run")} ${FLAW_WORDS[kind]}**.`,
    ...quote((latest[kind] ?? []).join("\n")),
    `See ${code(`cronrig show ${latest.id}`)}${count > 1 ? ", the latest" : ""}.`,
  ]);
  return { text, mended: false };
}
