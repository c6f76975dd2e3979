// Text that cronrig did not write enters a report only through `code`, `quote` or `fenced`.
// Backslash escapes would not do: a forge still finds addresses, @names and #numbers in escaped
// text, and leaves only code alone.
import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";
import { clip, inert, oneLine, plural } from "../core/text.ts";

export const PAGE_COLUMNS = 80;
const NAME_CHARACTERS = 120;
const QUOTE_CHARACTERS = 600;

/** A name, as one code span. It is safe in a table's cell too. */
export function code(text: string): string {
  // Parsers disagree over an escaped bar in a cell, so none is written.
  return span(flatten(text, NAME_CHARACTERS).replaceAll("|", "¦"));
}

/** A sentence or a few, as a code span on each line. */
export function quote(text: string): string[] {
  return wrap(flatten(text, QUOTE_CHARACTERS), PAGE_COLUMNS - 4).map(span);
}

/** The fence is longer than any run of backticks inside, so nothing there can close it. */
export function fenced(lines: string[], language = "text"): string {
  const text = tame(lines.map((line) => line.trimEnd()).join("\n"));
  const fence = backticksFor(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}

/** Text for `fenced`, folded to a width and cut to a height. */
export function excerpt(text: string, maxLines: number, columns = PAGE_COLUMNS): string[] {
  const start = clip(text, maxLines * columns);
  const lines = wrap(start, columns);
  if (start === text && lines.length <= maxLines) return lines;
  return [...lines.slice(0, maxLines), `… cut from ${plural(text.length, "character")}`];
}

/** What is folded hangs under its line's indent and bullet. */
export function wrap(text: string, columns: number): string[] {
  return inert(text)
    .replaceAll("\t", "  ")
    .split("\n")
    .flatMap((line) => {
      if (stringWidth(line) <= columns) return line;
      const lead = /^ *(- )?/.exec(line.slice(0, columns / 2))?.[0] ?? "";
      const folded = wrapAnsi(line.slice(lead.length), columns - lead.length, { hard: true });
      return (lead + folded.replaceAll("\n", `\n${" ".repeat(lead.length)}`)).split("\n");
    });
}

/** A list item. Its lines are Markdown already. */
export function item(lines: string[]): string {
  return `- ${lines.join("\n  ")}`;
}

/** Cells are Markdown already. The first `textColumns` align left, and the rest right. */
export function table(head: string[], rows: string[][], textColumns = 1): string {
  const widths = head.map((_, column) =>
    Math.max(3, ...[head, ...rows].map((row) => stringWidth(row[column] ?? ""))),
  );
  const rule = widths.map((width, column) =>
    column < textColumns ? "-".repeat(width) : `${"-".repeat(width - 1)}:`,
  );
  const line = (row: string[]): string => {
    const cells = widths.map((width, column) =>
      pad(row[column] ?? "", width, column < textColumns ? "left" : "right"),
    );
    return `| ${cells.join(" | ")} |`;
  };
  return [head, rule, ...rows].map(line).join("\n");
}

export function pad(text: string, columns: number, side: "left" | "right" = "left"): string {
  const space = " ".repeat(Math.max(columns - stringWidth(text), 0));
  return side === "left" ? text + space : space + text;
}

/** The line that ends a capped list, if it needs one. */
export function leftOut(count: number, noun: string, advice = ""): string[] {
  return count > 0 ? [`_Left out: ${plural(count, noun)}._ ${advice}`.trimEnd()] : [];
}

/** Nothing, if there is nothing to put under the heading. */
export function section(heading: string, blocks: string[]): string[] {
  const filled = blocks.filter((block) => block !== "");
  return filled.length > 0 ? [heading, ...filled] : [];
}

function flatten(text: string, length: number): string {
  return tame(clip(oneLine(text), length));
}

/** Long runs of backticks are broken up, since forges limit how long a delimiter may be. */
function tame(text: string): string {
  return inert(text).replace(/`{16}(?=`)/g, "$& ");
}

function span(text: string): string {
  const ticks = backticksFor(text, 1);
  const space = ticks.length > 1 ? " " : "";
  return `${ticks}${space}${text || " "}${space}${ticks}`;
}

function backticksFor(text: string, least: number): string {
  const runs = text.match(/`+/g) ?? [];
  return "`".repeat(runs.reduce((most, run) => Math.max(most, run.length + 1), least));
}
