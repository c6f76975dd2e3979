import type { Proposal } from "../core/run.ts";
import { appendDiff, unifiedDiff } from "./diff.ts";

/** Whole, with no line hidden, since a person rules on it. */
export function diffsOf({ changes }: Proposal): { path: string; diff: string }[] {
  return changes.map(({ path, append, before, after }) => ({
    path,
    diff: append
      ? appendDiff(path, Buffer.from(after ?? ""))
      : unifiedDiff(path, before ?? undefined, after ?? undefined),
  }));
}
