import { isUtf8 } from "node:buffer";
import { structuredPatch } from "diff";
import { formatBytes, inert, plural } from "../core/text.ts";

export interface DiffOptions {
  /** Without it, every changed line is shown. */
  maxLines?: number;
}

type Side = Buffer | string | undefined;

const CONTEXT_LINES = 3;
/** Past any of these, all that lies between the first and last change is shown as replaced. */
const SEARCH = { characters: 2_000_000, maxEditLength: 2000, timeoutMs: 1000 };

/**
 * Empty if nothing differs. An undefined side is a file that does not exist. Control characters
 * are spelt out, so that no line can erase another on a terminal.
 */
export function unifiedDiff(
  path: string,
  before: Side,
  after: Side,
  options: DiffOptions = {},
): string {
  const [old, fresh] = [before, after].map((side) =>
    typeof side === "string" ? Buffer.from(side) : side,
  );
  if (old && fresh ? old.equals(fresh) : old === fresh) return "";
  return header(path, old !== undefined, fresh !== undefined) + print(body(old, fresh), options);
}

/** The diff of an append, from the added bytes alone. */
export function appendDiff(path: string, added: Buffer, options: DiffOptions = {}): string {
  const lines = signed("+", added.toString());
  return `${header(path, true, true)}@@ appended @@\n${print(lines, options)}`;
}

/** In place of a diff that cannot be made. */
export function diffNote(path: string, note: string): string {
  return `${header(path, true, true)}\\ ${note}\n`;
}

function header(path: string, existed: boolean, exists: boolean): string {
  const name = inert(path).replaceAll("\n", "\\n");
  return `--- ${existed ? `a/${name}` : "/dev/null"}\n+++ ${exists ? `b/${name}` : "/dev/null"}\n`;
}

function print(lines: Iterable<string>, { maxLines = Infinity }: DiffOptions): string {
  let text = "";
  let count = 0;
  for (const line of lines) {
    if (++count <= maxLines) text += `${inert(line)}\n`;
  }
  return count > maxLines ? `${text}\\ ${plural(count - maxLines, "more line")} left out\n` : text;
}

function* body(before: Buffer | undefined, after: Buffer | undefined): Generator<string, void> {
  const texts: string[] = [];
  for (const [word, bytes] of Object.entries({ old: before, new: after })) {
    const binary = bytes !== undefined && !isUtf8(bytes);
    if (binary) yield `\\ The ${word} content is binary (${formatBytes(bytes.length)})`;
    texts.push(binary ? "" : (bytes?.toString() ?? ""));
  }
  const [old = "", fresh = ""] = texts;
  if (old !== fresh) yield* hunks(old, fresh);
}

function* hunks(before: string, after: string): Generator<string, void> {
  const { old, fresh, skippedLines } = withoutSharedEnds(before, after);
  const range = (start: number, count: number): string =>
    `${skippedLines + start - (count === 0 ? 1 : 0)},${count}`;
  const patch =
    old.length + fresh.length > SEARCH.characters
      ? undefined
      : structuredPatch("", "", old, fresh, "", "", {
          context: CONTEXT_LINES,
          maxEditLength: SEARCH.maxEditLength,
          timeout: SEARCH.timeoutMs,
        });
  if (!patch) {
    yield `@@ -${range(1, countLines(old))} +${range(1, countLines(fresh))} @@`;
    yield* signed("-", old);
    yield* signed("+", fresh);
    return;
  }
  for (const { oldStart, oldLines, newStart, newLines, lines } of patch.hunks) {
    yield `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`;
    yield* lines;
  }
}

/** Drops the lines that both texts begin and end with, but for some context. */
function withoutSharedEnds(
  before: string,
  after: string,
): { old: string; fresh: string; skippedLines: number } {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head++;
  let tail = 0;
  while (tail < shorter - head && before.at(-tail - 1) === after.at(-tail - 1)) tail++;

  let start = head;
  let end = before.length - tail;
  for (let line = 0; line <= CONTEXT_LINES; line++) {
    start = start > 0 ? before.lastIndexOf("\n", start - 1) : -1;
    end = before.indexOf("\n", end) + 1 || before.length;
  }
  return {
    old: before.slice(start + 1, end),
    fresh: after.slice(start + 1, end + after.length - before.length),
    skippedLines: countLines(before.slice(0, start + 1)),
  };
}

function* signed(sign: string, text: string): Generator<string, void> {
  for (const line of linesOf(text)) yield sign + line;
  if (text !== "" && !text.endsWith("\n")) yield "\\ No newline at end of file";
}

function countLines(text: string): number {
  let count = 0;
  for (const lines = linesOf(text); !lines.next().done;) count++;
  return count;
}

function* linesOf(text: string): Generator<string, void> {
  for (let start = 0; start < text.length;) {
    const newline = text.indexOf("\n", start);
    const end = newline < 0 ? text.length : newline;
    yield text.slice(start, end);
    start = end + 1;
  }
}
