import type { Outcome, RunRecord } from "../core/run.ts";

/** Gravest first. Trouble is a capital letter, so that it stands out without colour. */
export const MARKS: Record<Outcome, string> = {
  failed: "F",
  interrupted: "I",
  missed: "M",
  blocked: "B",
  waiting: "W",
  busy: "U",
  running: ">",
  committed: "✓",
  skipped: "-",
};

export const NO_RUN = "·";
export const OUTCOMES = Object.keys(MARKS) as Outcome[];
export const HOURS = Array.from({ length: 24 }, (_, hour) => String(hour).padStart(2, "0"));

/** One job's local date. */
export interface Day {
  mark: string;
  /** A mark for each hour. */
  hours: string;
  runs: number;
  /** Committed or skipped. */
  fine: number;
}

export function summariseDay(runs: RunRecord[]): Day {
  const inHour = (hour: string): RunRecord[] =>
    runs.filter(({ slot }) => slot.startsWith(hour, 11));
  return {
    mark: gravest(runs),
    hours: HOURS.map((hour) => gravest(inHour(hour))).join(""),
    runs: runs.length,
    fine: runs.filter(({ outcome }) => outcome === "committed" || outcome === "skipped").length,
  };
}

function gravest(runs: RunRecord[]): string {
  const outcome = OUTCOMES.find((outcome) => runs.some((run) => run.outcome === outcome));
  return outcome ? MARKS[outcome] : NO_RUN;
}
