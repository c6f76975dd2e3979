import { clip, grouped } from "../core/text.ts";
import { shiftDate } from "../schedule/slot.ts";
import { code, fenced, leftOut, PAGE_COLUMNS, section, table } from "./markdown.ts";
import { HOURS, MARKS, NO_RUN } from "./marks.ts";
import { countOf, type JobSurvey, seenOutcomes } from "./survey.ts";

export const MAX_JOBS = 50;
const MAX_GRIDS = 6;
const MAX_HOURLY_JOBS = 8;
const MAX_HOURLY_DAYS = 14;
const NAME_COLUMNS = 34;
const CELL_COLUMNS = 3;

const WEEKDAYS = "Su Mo Tu We Th Fr Sa".split(" ");
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

export function calendarSection(all: JobSurvey[], span: string[]): string[] {
  if (all.length === 0) return [];
  const jobs = all.slice(0, MAX_JOBS);
  const ahead = span.slice(-1).map((date) => shiftDate(date, 1));
  const dates = [...span, ...ahead.filter((date) => jobs.some(({ days }) => days.has(date)))];
  const frequent = jobs.filter((job) => job.frequent);
  return section("## Calendar", [
    ...dayGrids(jobs, dates),
    outcomeTable(jobs),
    ...leftOut(all.length - jobs.length, "job"),
    ...frequent.slice(0, MAX_HOURLY_JOBS).flatMap((job) => hourGrid(job, dates)),
    ...leftOut(frequent.length - MAX_HOURLY_JOBS, "hourly grid"),
  ]);
}

/** A row for each job and a column for each day, in as many whole weeks as fit the page. */
function dayGrids(jobs: JobSurvey[], dates: string[]): string[] {
  const nameColumns = Math.min(Math.max(...jobs.map(({ name }) => name.length)), NAME_COLUMNS);
  const gridDays = 7 * Math.floor((PAGE_COLUMNS - nameColumns - 1) / CELL_COLUMNS / 7);
  const shown = dates.slice(-MAX_GRIDS * gridDays);
  const row = (label: string, cells: string[]): string =>
    `${clip(label, nameColumns).padEnd(nameColumns)} ` +
    cells.map((cell) => cell.padStart(CELL_COLUMNS)).join("");

  const lines: string[] = [];
  for (let start = 0; start < shown.length; start += gridDays) {
    const part = shown.slice(start, start + gridDays);
    const marks = ({ days }: JobSurvey): string[] =>
      part.map((date) => days.get(date)?.mark ?? NO_RUN);
    lines.push(
      row("", part.map(monthAbove)),
      row("", part.map(weekday)),
      row("", part.map(dayOfMonth)),
      ...jobs.map((job) => row(job.name, marks(job))),
      "",
    );
  }
  return [
    fenced([...lines, ...legend(jobs)]),
    ...leftOut(dates.length - shown.length, "earlier day"),
  ];
}

function legend(jobs: JobSurvey[]): string[] {
  const keys = seenOutcomes(jobs).map((outcome) => `${MARKS[outcome]} ${outcome}`);
  keys.push(`${NO_RUN} no run`);
  const shared = jobs.some(({ runs, days }) => runs > days.size);
  return [
    keys.slice(0, 6).join("   "),
    keys.slice(6).join("   "),
    shared ? "Where runs share a cell, it shows the gravest outcome." : "",
  ].filter(Boolean);
}

function outcomeTable(jobs: JobSurvey[]): string {
  const outcomes = seenOutcomes(jobs);
  const rows = jobs.map((job) => [
    code(job.name),
    describeSchedule(job),
    ...outcomes.map((outcome) => (job.outcomes[outcome] ? grouped(countOf(job, outcome)) : "")),
  ]);
  return table(["job", "schedule", ...outcomes], rows, 2);
}

function describeSchedule({ settings }: JobSurvey): string {
  if (!settings) return "not in the rig";
  if (!settings.enabled) return "disabled";
  return settings.schedule ? code(settings.schedule.cron.source) : "by hand";
}

/** A row for each day and a column for each hour. */
function hourGrid({ name, days }: JobSurvey, dates: string[]): string[] {
  const active = dates.flatMap((date) => {
    const day = days.get(date);
    return day ? [{ date, ...day }] : [];
  });
  const scale = HOURS.filter((_, hour) => hour % 3 === 0).map((hour) => hour.padEnd(6));
  const rows = active.slice(-MAX_HOURLY_DAYS).map(({ date, hours, runs, fine }) => {
    const count = `${grouped(fine)}/${grouped(runs)}`.padStart(12);
    return `${weekday(date)} ${date}  ${[...hours].join(" ")} ${count}`;
  });
  return [
    `### ${code(name)} by the hour`,
    fenced([`${" ".repeat(15)}${scale.join("")}${"ok/runs".padStart(12)}`, ...rows]),
    ...leftOut(active.length - rows.length, "earlier day"),
  ];
}

function monthAbove(date: string, index: number, dates: string[]): string {
  // Two names side by side would run together.
  const opens = index === 0 ? !dates[1]?.endsWith("-01") : date.endsWith("-01");
  return opens ? (MONTHS[new Date(date).getUTCMonth()] ?? "") : "";
}

function weekday(date: string): string {
  return WEEKDAYS[new Date(date).getUTCDay()] ?? "";
}

function dayOfMonth(date: string): string {
  return String(new Date(date).getUTCDate());
}
