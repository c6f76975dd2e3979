import type { RunRecord } from "../core/run.ts";
import { formatBytes } from "../core/text.ts";
import type { Folder } from "../store/folder.ts";
import { type PathChange, readRecord } from "../store/ledger.ts";
import { appendPath, readAppend, readVersion, wholePath } from "../store/versions.ts";
import { appendDiff, diffNote, type DiffOptions, unifiedDiff } from "./diff.ts";

export interface ChangeOptions extends DiffOptions {
  /** A larger version is named, but not loaded. */
  maxBytes?: number;
}

const STATE = "state/";
const NOT_KEPT = "This version is no longer kept";

/** What a committed run did to each state file. One that it left as it was is not listed. */
export function changesOf(
  root: Folder,
  run: RunRecord,
  options: ChangeOptions = {},
): { path: string; diff: string }[] {
  return stateChanges(root, run).map((change) => ({
    path: change.path,
    diff: diffOf(root, change, options),
  }));
}

/** With paths as jobs write them, relative to state/. */
export function stateChanges(root: Folder, run: RunRecord): PathChange[] {
  if (run.outcome !== "committed" || run.ledger === undefined) return [];
  return (readRecord(root, run.ledger)?.changes ?? [])
    .filter(({ path, before, after }) => path.startsWith(STATE) && before !== after)
    .map((change) => ({ ...change, path: change.path.slice(STATE.length) }));
}

export function diffOf(root: Folder, change: PathChange, options: ChangeOptions): string {
  const { path, before, after, appendedAt } = change;
  const needed = appendedAt === undefined ? [before, after] : [after];
  const bytes = Math.max(...needed.map((hash) => keptBytes(root, hash, appendedAt)));
  if (bytes > (options.maxBytes ?? Infinity)) {
    return diffNote(path, `Too large to show here (${formatBytes(bytes)})`);
  }
  if (appendedAt !== undefined && after !== null) {
    const added = readAdded(root, before, after, appendedAt);
    return added ? appendDiff(path, added, options) : diffNote(path, NOT_KEPT);
  }
  const old = before === null ? undefined : readVersion(root, before);
  const fresh = after === null ? undefined : readVersion(root, after);
  if (after !== null && !fresh) return diffNote(path, NOT_KEPT);
  if (before !== null && !old) return diffNote(path, "The version before is no longer kept");
  return unifiedDiff(path, old, fresh, options);
}

function keptBytes(root: Folder, hash: string | null, offset = 0): number {
  if (hash === null) return 0;
  const whole = root.stat(wholePath(hash));
  return whole ? whole.size - offset : (root.stat(appendPath(hash))?.size ?? 0);
}

export function readAdded(
  root: Folder,
  before: string | null,
  after: string,
  offset: number,
): Buffer | undefined {
  const append = readAppend(root, after);
  if (append?.base === before) return append.added;
  // A content is kept once, in the form in which it first came about.
  return root.read(wholePath(after), offset) ?? readVersion(root, after)?.subarray(offset);
}
