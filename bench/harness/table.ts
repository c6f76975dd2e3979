import type { Bench, Sample } from "./bench.ts";

/** One comparison. With `most`, it is a goal: the ratio may not exceed that. */
export interface Row {
  work: string;
  ours: number;
  against: string;
  theirs: number;
  unit?: "ms" | "MiB";
  most?: number;
}

export type Goal = (bench: Bench) => Promise<Row[]>;

/** A command on 50,000 runs against 5,000: time in step with the data, and hardly more memory. */
export function tenfold(
  command: string,
  { tenth, whole }: Record<"tenth" | "whole", Sample>,
): Row[] {
  const goal = { work: `\`${command}\`, 50,000 runs`, against: "5,000 runs" };
  return [
    { ...goal, ours: whole.ms, theirs: tenth.ms, most: 11 },
    { ...goal, ours: whole.peakMiB, theirs: tenth.peakMiB, unit: "MiB", most: 1.5 },
  ];
}

const HEADINGS = ["Work", "cronrig", "Against", "Theirs", "Ratio", "Goal"];

export function table(rows: Row[]): string {
  return markdown(HEADINGS, rows.map(cellsOf));
}

/** Padded, so that it also reads well in a terminal. */
export function markdown(headings: string[], body: string[][]): string {
  const widths = headings.map((_, column) =>
    Math.max(...[headings, ...body].map((cells) => cells[column]?.length ?? 0)),
  );
  const line = (cells: string[]): string =>
    `| ${cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |`;
  const rule = widths.map((width) => "-".repeat(width));
  return [headings, rule, ...body].map(line).join("\n");
}

function cellsOf({ work, ours, against, theirs, unit = "ms", most }: Row): string[] {
  const amount = (value: number): string => `${value.toFixed(value < 10 ? 2 : 0)} ${unit}`;
  const ratio = ours / theirs;
  const goal = most === undefined ? "" : `≤ ${most}: ${ratio <= most ? "met" : "**missed**"}`;
  return [work, amount(ours), against, amount(theirs), ratio.toFixed(2), goal];
}
