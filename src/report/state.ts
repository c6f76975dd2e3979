import type { RunRecord } from "../core/run.ts";
import { clip } from "../core/text.ts";
import { diffOf, stateChanges } from "./changes.ts";
import { code, fenced, leftOut, PAGE_COLUMNS, section, wrap } from "./markdown.ts";
import { latestOf, totalOf } from "./sample.ts";
import type { JobSurvey, Reader } from "./survey.ts";

const MAX_RUNS = 8;
const MAX_FILES = 4;
const DIFF = { maxLines: 40, maxBytes: 1024 * 1024 };
const LINE_CHARACTERS = 800;

export function stateSection(reader: Reader, jobs: JobSurvey[]): string[] {
  const samples = jobs.map(({ changed }) => changed);
  const runs = latestOf(samples, MAX_RUNS);
  const covered = runs.reduce((sum, { files }) => sum + files.length, 0);
  const advice = "`cronrig show RUN` has any run's diffs.";
  return section("## State changes", [
    ...runs.flatMap((run) => runChanges(reader, run)),
    ...leftOut(totalOf(samples) - covered, "other change", advice),
  ]);
}

function runChanges(reader: Reader, run: RunRecord): string[] {
  const changes = reader.attempt((root) => stateChanges(root, run)) ?? [];
  const diffs = changes.slice(0, MAX_FILES).flatMap((change) => {
    const diff = reader.attempt((root) => diffOf(root, change, DIFF)) ?? "";
    // The label says what the diff's header would, and where new lines went.
    const onlyAdds = change.before === null || change.appendedAt !== undefined;
    const lines = diff
      .split("\n")
      .slice(2, -1)
      .filter((line) => !(onlyAdds && line.startsWith("@@")))
      .flatMap(fold);
    let verb = change.appendedAt === undefined ? "Changed" : "Added to";
    if (change.before === null) verb = "Created";
    if (change.after === null) verb = "Deleted";
    const label = `${verb} ${code(change.path)}`;
    return lines.length > 0 ? [`${label}:`, fenced(lines, "diff")] : [`${label}.`];
  });
  return section(`### ${code(run.id)}`, [...diffs, ...leftOut(changes.length - MAX_FILES, "file")]);
}

/** Each part of a folded line keeps the sign, and with it the colour that a forge gives it. */
function fold(line: string): string[] {
  const parts = wrap(clip(line.slice(1), LINE_CHARACTERS), PAGE_COLUMNS - 3);
  return parts.map((part, index) => line.charAt(0) + (index > 0 ? "↪ " : "") + part);
}
