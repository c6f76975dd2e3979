import { type Outcome, type RunSummary, summarise, type Usage } from "../core/run.ts";
import { formatCost, grouped, oneLine, plural } from "../core/text.ts";
import type { Result } from "./command.ts";
import { OUTCOME_EXITS } from "./exit.ts";
import { lines, type Style, styled, type Text } from "./text.ts";

const STYLES: Partial<Record<Outcome, Style>> = {
  committed: "green",
  skipped: "dim",
  failed: "red",
  running: "cyan",
};

const MOST_FILES_LISTED = 20;

export function outcomeText(outcome: Outcome): Text {
  return styled(STYLES[outcome] ?? "yellow", outcome);
}

export function usageText({ input, output, cost }: Usage): string {
  if (input + output === 0) return "";
  return `${grouped(input + output)} tokens${cost > 0 ? `, cost ${formatCost(cost)}` : ""}`;
}

/** `2027-03-01 07:00` */
export function slotText(iso: string): string {
  return `${iso.slice(0, 10)} ${iso.slice(11, 16)}`;
}

export function runText({ id, outcome, reason, attempts, usage, files }: RunSummary): Text {
  const facts = [attempts > 1 ? plural(attempts, "attempt") : "", usageText(usage)].filter(Boolean);
  const more = files.length - MOST_FILES_LISTED;
  return lines([
    [
      outcomeText(outcome),
      ` ${id}`,
      facts.length > 0 ? styled("dim", ` (${facts.join(", ")})`) : "",
    ],
    ...(reason ? [`  ${oneLine(reason)}`] : []),
    ...files.slice(0, MOST_FILES_LISTED).map((path) => `  state/${path}`),
    ...(more > 0 ? [`  and ${plural(more, "more file")}`] : []),
  ]);
}

/** How each command that works on one run ends. */
export function runResult(run: RunSummary): Result {
  return { json: summarise(run), text: runText(run), exit: OUTCOME_EXITS[run.outcome] };
}
