import { resolve } from "node:path";
import type { JobSettings } from "../check/job.ts";
import { UsageError } from "../core/errors.ts";
import { addUsage, NO_USAGE } from "../core/run.ts";
import { formatCost, grouped, plural } from "../core/text.ts";
import type { Rig } from "../rig/rig.ts";
import { shiftDate, slotAt } from "../schedule/slot.ts";
import { replaceFile } from "../store/replace-file.ts";
import type { Root } from "../store/root.ts";
import { answersSection } from "./answers.ts";
import { attentionSection } from "./attention.ts";
import { calendarSection } from "./calendar.ts";
import { decisionsSection } from "./decisions.ts";
import { code } from "./markdown.ts";
import { spendSection } from "./spend.ts";
import { stateSection } from "./state.ts";
import { countOf, type JobSurvey, Reader, seenOutcomes, survey } from "./survey.ts";
import { variantsSection } from "./variants.ts";

export interface ReportInput {
  rig: Rig;
  root: Root;
  jobs: JobSettings[];
  /** What `status` finds wrong, as plain text. */
  attention: string[];
  /** How many of the rig's local dates to cover, ending with today. */
  days?: number;
  title?: string;
  /** The file's name in reports/, without `.md`. */
  name?: string;
}

const DEFAULT_DAYS = 14;
const MAX_DAYS = 3660;

/** Returns the file's absolute path. */
export function writeReport(input: ReportInput): string {
  const path = resolve(input.root.path(`reports/${input.name ?? "latest"}.md`));
  replaceFile(path, renderReport(input));
  return path;
}

function renderReport(input: ReportInput): string {
  const { rig, root, days = DEFAULT_DAYS } = input;
  if (!Number.isInteger(days) || days < 1) {
    throw new UsageError(`a report cannot cover ${days} days. Give a whole number, 1 or more`);
  }
  const now = slotAt(rig.timezone, root.clock.now());
  const length = Math.min(days, MAX_DAYS);
  const dates = Array.from({ length }, (_, index) => shiftDate(now.date, index + 1 - length));
  const reader = new Reader(root);
  const jobs = survey(reader, input.jobs, dates);

  // These come first, since a damaged file that they meet needs attention too.
  const details = [
    ...calendarSection(jobs, dates),
    ...spendSection(reader, jobs, dates, rig.budget),
    ...decisionsSection(jobs),
    ...stateSection(reader, jobs),
    ...answersSection(reader, jobs),
    ...variantsSection(reader, jobs),
  ];
  const span = `${plural(length, "day")} up to ${now.date} ${now.time}, ${words(rig.timezone)}.`;
  const blocks = [
    `# ${words(input.title ?? `Report for ${rig.name}`)}`,
    `${span}\n${totals(jobs)}`,
    ...attentionSection([...input.attention, ...reader.faults], jobs),
    ...details,
  ];
  return `${blocks.join("\n\n")}\n`;
}

/** Plain words stand as they are. */
function words(text: string): string {
  return /^[a-z\d]+((, |: |[ /_-])[a-z\d]+)*$/i.test(text) ? text : code(text);
}

function totals(jobs: JobSurvey[]): string {
  const runs = jobs.reduce((sum, job) => sum + job.runs, 0);
  if (runs === 0) return "No job ran. `cronrig next` says when each is due.";
  const counts = seenOutcomes(jobs).map((outcome) => {
    const count = jobs.reduce((sum, job) => sum + countOf(job, outcome), 0);
    return `${grouped(count)} ${outcome}`;
  });
  const { input, output, cost } = jobs.reduce((sum, job) => addUsage(sum, job.usage), NO_USAGE);
  return (
    `${plural(runs, "run")}: ${counts.join(", ")}.\n` +
    `${plural(input + output, "token")}, at a cost of ${formatCost(cost)}.`
  );
}
