import { Fault } from "../core/errors.ts";
import type { FilePolicy } from "./files.ts";
import { type Glob, parseGlob } from "./glob.ts";

/** A pattern to read by. One that the policy could never let match would give nothing, silently. */
export function readableGlob(policy: FilePolicy, pattern: string): Glob {
  const glob = parseGlob(pattern);
  if (policy.allowed.read.some((allowed) => reaches(allowed, glob) || reaches(glob, allowed))) {
    return glob;
  }
  throw new Fault(`the job may not read "${pattern}". If it should, add a pattern to files.read`);
}

function reaches(outer: Glob, inner: Glob): boolean {
  if (!inner.base.startsWith(outer.base)) return false;
  return inner.base.slice(outer.base.length).split("/").length <= outer.depth;
}
