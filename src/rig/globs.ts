import { type Glob, parseGlob } from "../policy/glob.ts";
import type { Place } from "./problems.ts";

export function checkGlobs(patterns: readonly string[] | undefined, place: Place): Glob[] {
  return (patterns ?? []).flatMap(
    (pattern, index) => place.at(index).attempt(() => parseGlob(pattern)) ?? [],
  );
}
