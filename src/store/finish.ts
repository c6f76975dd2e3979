import { asFault, codeOf, Fault } from "../core/errors.ts";
import { type Folder, parentOf } from "./folder.ts";
import { type LedgerRecord, newestNumber, type PathChange, readRecord } from "./ledger.ts";
import type { Root } from "./root.ts";
import { obstacleAbove } from "./targets.ts";

/** A commit is in the ledger, but its files cannot all be put in place yet. */
export class PendingCommit extends Fault {}

/** Completes the newest commit if its maker could not, so that the root can be read. */
export function settle(root: Root): number {
  const number = newestNumber(root);
  finish(root, number);
  return number;
}

/** The commit whose files are not all in place, if there is one. Changes nothing. */
export function pendingRecord(root: Root): LedgerRecord | undefined {
  return unfinished(root, newestNumber(root));
}

/**
 * Puts a committed record's files in place. Any number of processes may do so at once, or wake up
 * in the middle of it years later: a staged file can be renamed only once.
 */
export function finish(root: Folder, number: number): void {
  const record = unfinished(root, number);
  if (!record) return;
  const staging = `staging/${record.staging}`;
  try {
    root.sync("ledger");
    const landed = record.changes.map((change, index) =>
      land(root, change, `${staging}/${index}`, conflictPath(number, change)),
    );
    root.syncWayTo(landed.flat());
    while (!root.removeFolder(staging));
  } catch (error) {
    const fault = asFault(error);
    if (!fault) throw error;
    throw new PendingCommit(`commit ${number} is safe but not yet in place: ${fault.message}`);
  }
}

/** Whatever is staged for a number that has been taken and finished can never be committed. */
export function removeDeadStaging(root: Folder, finished: number): void {
  for (const name of root.names("staging")) {
    if (parseInt(name) <= finished) root.removeFolder(`staging/${name}`);
  }
}

function unfinished(root: Folder, number: number): LedgerRecord | undefined {
  if (!root.names("staging").some((name) => parseInt(name) === number)) return undefined;
  const record = readRecord(root, number);
  return record && root.has(`staging/${record.staging}`) ? record : undefined;
}

function conflictPath(number: number, { path }: PathChange): string {
  return `conflicts/${number}/${path}`;
}

/** Returns each place where the staged file may now be, whoever moved it. */
function land(root: Folder, change: PathChange, staged: string, conflict: string): string[] {
  const { path, before, after } = change;
  if (after === null) {
    // A deletion is a rename too, so that it fails once the staging folder has gone.
    if (root.hash(path) === before) move(root, path, staged, parentOf(staged));
    return [path];
  }
  if (root.has(staged)) {
    const found = obstacleAbove(root, path) ?? root.hash(path);
    // Anything else was put there by hand after the commit, and must not be lost.
    const destination = found === before || found === after ? path : conflict;
    // Looking again keeps a late process from making folders for a file that has long since moved.
    if (root.has(staged)) root.makeFolders(parentOf(destination));
    move(root, staged, destination, staged);
  }
  return root.has(conflict) ? [path, conflict] : [path];
}

/** ENOENT means that another process got there first, but only if it took what we need. */
function move(root: Folder, from: string, to: string, needed: string): void {
  try {
    root.rename(from, to);
  } catch (error) {
    if (codeOf(error) !== "ENOENT" || (root.has(from) && root.has(needed))) throw error;
  }
}
