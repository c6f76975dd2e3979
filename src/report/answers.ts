import { isObject, type Json } from "../core/json.ts";
import type { JournalEntry, RunRecord } from "../core/run.ts";
import { readJournal } from "../store/journal.ts";
import { code, excerpt, fenced, leftOut, quote, section } from "./markdown.ts";
import { latestOf, totalOf } from "./sample.ts";
import type { JobSurvey, Reader } from "./survey.ts";

const MAX_RUNS = 5;
const MAX_PER_RUN = 3;
const MAX_LINES = 20;

/** What models said that reached no file. */
export function answersSection(reader: Reader, jobs: JobSurvey[]): string[] {
  const list = (kind: "malformed" | "rejected", noun: string, show: Show): string[] => {
    const samples = jobs.map((job) => job[kind]);
    const shown = latestOf(samples, MAX_RUNS).flatMap((run) => show(run, journalOf(reader, run)));
    const advice = "`cronrig show RUN` has any run's answers.";
    return [...shown.flat(), ...leftOut(totalOf(samples) - shown.length, noun, advice)];
  };
  return section("## Rejected and malformed answers", [
    ...list("malformed", "other malformed answer", malformed),
    ...list("rejected", "other rejected proposal", rejected),
  ]);
}

/** What each `ask` of a run came to, in outline, by its place. Judges are left out. */
export function answersOf(reader: Reader, run: RunRecord): Map<string, string> {
  const answers = new Map<string, string>();
  for (const entry of journalOf(reader, run)) {
    if (entry.type !== "call" || entry.value === undefined) continue;
    answers.set(entry.place, outline(entry.value));
  }
  for (const { place } of run.decisions ?? []) answers.delete(place);
  return answers;
}

function journalOf(reader: Reader, run: RunRecord): JournalEntry[] {
  return reader.attempt((root) => readJournal(root, run.id).entries) ?? [];
}

/** A value as indented lines, without the quotes and escapes that make JSON hard to read. */
function outline(value: Json): string {
  if (typeof value === "string") return value.trim() || '""';
  const indented = (child: Json): string => outline(child).replaceAll("\n", "\n  ");
  if (Array.isArray(value)) return value.map((child) => `- ${indented(child)}`).join("\n") || "[]";
  if (!isObject(value)) return String(value);
  const fields = Object.entries(value).map(([key, child]) => {
    const text = indented(child);
    const short = text.length <= 20 && !/\n|^- |: /.test(text);
    return `${key}:${short ? " " : "\n  "}${text}`;
  });
  return fields.join("\n") || "{}";
}

/** The blocks for each answer of a run. */
type Show = (run: RunRecord, journal: JournalEntry[]) => string[][];

function malformed(run: RunRecord, journal: JournalEntry[]): string[][] {
  const refused = journal
    .filter((entry) => entry.type === "call")
    .filter(({ problem }) => problem !== undefined);
  return refused
    .slice(-MAX_PER_RUN)
    .map(({ place, problem = "", text }) => [
      [
        `**Malformed** in ${code(run.id)}, step ${code(place)} (run ${run.outcome}):`,
        ...quote(problem),
      ].join("\n"),
      text.trim() === "" ? "The answer was empty." : fenced(excerpt(text, MAX_LINES)),
    ]);
}

function rejected(run: RunRecord, journal: JournalEntry[]): string[][] {
  // Each attempt writes its decisions down again, and the last is the one that counted.
  const decided = journal.filter((entry) => entry.type === "decision");
  const refused = (run.decisions ?? []).filter(({ approved }) => !approved);
  return refused.slice(-MAX_PER_RUN).map(({ place, reason }) => {
    const entry = decided.findLast((decision) => decision.place === place);
    return [
      [`**Rejected** in ${code(run.id)}, step ${code(place)}:`, ...quote(reason)].join("\n"),
      entry ? fenced(excerpt(outline(entry.proposal), MAX_LINES)) : "",
    ];
  });
}
