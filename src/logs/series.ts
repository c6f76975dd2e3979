// Which files make up a log: its rotations, and if its path holds a date, the days before.
import { readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Fault, unlessAbsent } from "../core/errors.ts";
import { dayOf } from "./day.ts";
import { type Generation, generationAt, rotatedFrom } from "./generation.ts";

const MOST_DAYS = 62;

export interface Series {
  /** Oldest first, so the live one is last. */
  files: Generation[];
  live: Generation | undefined;
  livePath: string;
}

export function seriesOf(folder: string, path: string): Series {
  const past = earlierDays(folder, path).flatMap((each) => {
    const found = locate(folder, each);
    const last = generationAt(found) ?? generationAt(locate(folder, `${each}.gz`));
    return [...rotatedFrom(found), ...(last ? [last] : [])];
  });
  const livePath = locate(folder, path);
  const live = generationAt(livePath);
  return { files: [...past, ...rotatedFrom(livePath), ...(live ? [live] : [])], live, livePath };
}

/** The same path on the latest days before its own that have left anything, oldest first. */
function earlierDays(folder: string, path: string): string[] {
  const today = dayOf(path);
  if (today === undefined) return [];
  const start = path.slice(0, path.indexOf(today));
  const prefix = start.slice(start.lastIndexOf("/") + 1);
  const names = unlessAbsent(() => readdirSync(join(folder, dirname(`${start}*`)))) ?? [];
  const days = names.flatMap(
    (name) => (name.startsWith(prefix) && dayOf(name.slice(prefix.length))) || [],
  );
  const earlier = [...new Set(days)].filter((day) => day < today).sort();
  return earlier.slice(-MOST_DAYS).map((day) => path.replaceAll(today, day));
}

function locate(folder: string, path: string): string {
  const written = join(folder, path);
  const real = (each: string): string | undefined => unlessAbsent(() => realpathSync(each));
  const parent = real(dirname(written));
  if (parent === undefined) return written;
  const found = real(written) ?? join(parent, basename(written));
  if (found.startsWith(join(real(folder) ?? folder, "/"))) return found;
  throw new Fault(`${written} leads out of ${folder}. Mount the folder that really holds it`);
}
