import { readFileSync } from "node:fs";
import { join } from "node:path";
import { unlessAbsent } from "../core/errors.ts";
import { clip } from "../core/text.ts";
import type { Problems } from "../rig/problems.ts";
import { listSources } from "../rig/source.ts";
import { readHeader, renderCommand } from "./render.ts";

/** A rig's rendered files as they are on disk. */
export interface Rendered {
  files: Map<string, string>;
  /** The profile that they were rendered with, which is the one that timers use. */
  profile: string | undefined;
}

const LINES_SHOWN = 5;

export function readRendered(rigDir: string): Rendered {
  const units = listSources(rigDir, "units").filter((name) =>
    /^cronrig-.*\.(service|timer)$/.test(name),
  );
  const files = new Map<string, string>();
  for (const path of [...units.map((name) => `units/${name}`), "compose.yaml"]) {
    const text = unlessAbsent(() => readFileSync(join(rigDir, path), "utf8"));
    if (text !== undefined) files.set(path, text);
  }
  const [header] = [...files.values()].flatMap((text) => readHeader(text) ?? []);
  return { files, profile: header?.profile };
}

/** Files that `render` once wrote and no longer would. */
export function orphansOf({ files }: Rendered, wanted: Map<string, string>): string[] {
  return [...files]
    .filter(([path, text]) => !wanted.has(path) && (path.startsWith("units/") || readHeader(text)))
    .map(([path]) => path);
}

export function checkRendered(
  found: Rendered,
  wanted: Map<string, string>,
  problems: Problems,
): void {
  const advice = `Run: ${renderCommand(found.profile)}`;
  for (const file of orphansOf(found, wanted)) {
    problems.add({ file, line: 1, message: `nothing in the rig calls for this file. ${advice}` });
  }
  for (const [file, text] of wanted) {
    const actual = found.files.get(file);
    if (actual === undefined) {
      problems.add({ file, line: 1, message: `this file is missing. ${advice}` });
    } else if (actual !== text) {
      const { line, shown } = difference(actual, text);
      problems.add({ file, line, message: `this is not what render writes. ${advice}\n${shown}` });
    }
  }
}

function difference(actual: string, wanted: string): { line: number; shown: string } {
  if (actual.replace(/^\uFEFF|\r/g, "") === wanted) {
    return { line: 1, shown: "  Only its line endings or byte-order mark differ." };
  }
  const [has, needs] = [actual.split("\n"), wanted.split("\n")];
  let start = 0;
  while (start < has.length && has[start] === needs[start]) start += 1;
  let end = 0;
  const room = Math.min(has.length, needs.length) - start;
  while (end < room && has.at(-1 - end) === needs.at(-1 - end)) end += 1;
  const side = (mark: string, rows: string[], others: string[]): string[] => {
    const middle = rows.slice(start, rows.length - end);
    const own = middle.filter((row) => !others.includes(row));
    return (own.length > 0 ? own : middle.slice(0, 1))
      .slice(0, LINES_SHOWN)
      .map((row) => `  ${mark} ${clip(row, 200)}`);
  };
  return {
    line: start + 1,
    shown: [...side("-", has, needs), ...side("+", needs, has)].join("\n"),
  };
}
