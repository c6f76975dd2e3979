import { asFault, codeOf, Fault } from "../core/errors.ts";
import { type Folder, parentOf } from "./folder.ts";
import { type LedgerRecord, newestNumber, type PathChange, readRecord } from "./ledger.ts";
import type { Root } from "./root.ts";
import { obstacleAbove } from "./targets.ts";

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
    // The staged record is the first thing to be cleared away, once all is in place.
    if (root.has(`${staging}/record`)) land(root, record, staging);
    root.remove(`${staging}/record`);
    while (!root.removeFolder(staging));
  } catch (error) {
    const fault = asFault(error);
    if (!fault) throw error;
    throw new Fault(`commit ${number} is safe but not yet in place: ${fault.message}`);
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

function land(root: Folder, { number, changes }: LedgerRecord, staging: string): void {
  const arrivals = changes.filter(({ after }, index) => after && root.has(`${staging}/${index}`));
  const fresh = arrivals.filter(({ path, before }) => !before && !obstacleAbove(root, path));
  makeWayFor(root, fresh);
  const places = changes.flatMap((change, index) => {
    const staged = `${staging}/${index}`;
    const conflict = `conflicts/${number}/${change.path}`;
    if (change.after === null) takeAway(root, change, staged);
    else putInPlace(root, change, staged, conflict);
    return root.has(conflict) ? [change.path, conflict] : [change.path];
  });
  // Another process may have moved a file and died before it could sync.
  root.syncFolders(places.map(parentOf));
}

/** A power cut could keep a rename and lose the new folder, and with it the file's only name. */
function makeWayFor(root: Folder, files: { path: string }[]): void {
  const folders = [...new Set(files.map(({ path }) => parentOf(path)))];
  for (const folder of folders) root.makeFolders(folder);
  root.syncWayTo(folders);
}

function putInPlace(root: Folder, change: PathChange, staged: string, conflict: string): void {
  const { path, before, after } = change;
  if (!root.has(staged)) return;
  const found = obstacleAbove(root, path) ?? root.hash(path);
  // Anything else was put there by hand after the commit, and must not be lost.
  const edited = found !== before && found !== after;
  // Looking again keeps a late process from making folders for a file that has long since moved.
  if (edited && root.has(staged)) makeWayFor(root, [{ path: conflict }]);
  move(root, staged, edited ? conflict : path, staged);
}

/** A deletion is a rename too, so that it happens once, and never after staging has gone. */
function takeAway(root: Folder, { path, before }: PathChange, staged: string): void {
  if (root.has(staged) || obstacleAbove(root, path) || root.hash(path) !== before) return;
  move(root, path, staged, parentOf(staged));
}

/** ENOENT means that another process got there first, but only if it took what we need. */
function move(root: Folder, from: string, to: string, needed: string): void {
  try {
    root.rename(from, to);
  } catch (error) {
    if (codeOf(error) !== "ENOENT" || (root.has(from) && root.has(needed))) throw error;
  }
}
