// The ledger holds the hash of every file that a commit wrote, stored versions and run records
// included, and names every file that `keep` removed. So each file is read once, and held to the
// ledger's last word on it.
import type { Problem } from "../core/errors.ts";
import type { RunRecord } from "../core/run.ts";
import { byText } from "../core/text.ts";
import type { Folder } from "../store/folder.ts";
import { readJournal } from "../store/journal.ts";
import type { LedgerRecord } from "../store/ledger.ts";
import type { Root } from "../store/root.ts";
import { journalPath, outcomePath } from "../store/run-paths.ts";
import { Chain, damageAt, lastNumber } from "./chain.ts";
import { allJournaledRuns } from "./journals.ts";

export interface HandEdit {
  file: string;
  edit: "added" | "changed" | "deleted";
}

export interface Audit {
  records: number;
  problems: Problem[];
  edits: HandEdit[];
  /** A commit whose files were not all in place yet, and were left out. */
  pending: number | undefined;
}

/** These grow with history, so each is checked at once and remembered only if it differs. */
const MANY = /^(runs|versions)\//;
/** A message is moved or removed on delivery, which is no commit. */
const FLEETING = /^outbox\//;
const EDITABLE = /^(state|paused)\//;

/** The damage in a root. A hand edit is none, nor is what `keep` has aged out. */
export function verifyRoot(root: Root): Problem[] {
  return audit(root).problems;
}

/** Changes nothing and takes no lock. */
export function audit(root: Root): Audit {
  const chain = new Chain(root);
  const newest = lastNumber(root);
  // Looked at first: a commit that is in place by now stays so.
  const staged = root.names("staging");
  const expected = new Map<string, string>();
  const lostJournals = new Set<string>();
  /** What may have changed under our eyes. */
  const moving = new Set<string>();
  let pending: number | undefined;

  for (const record of chain.upTo(newest)) {
    if (record.number === newest && staged.includes(record.staging)) {
      pending = newest;
      for (const { path } of record.changes) moving.add(path);
    } else {
      follow(root, record, expected, lostJournals);
    }
  }

  const { problems, edits } = compare(root, expected);
  for (const path of lostJournals) problems.push(damageAt(path, "is missing"));
  for (const problem of journalDamage(root)) {
    if (!lostJournals.has(problem.file)) problems.push(problem);
  }

  const records = lastNumber(root);
  for (const record of chain.upTo(records)) {
    for (const { path } of record.changes) moving.add(path);
  }
  const still = ({ file }: { file: string }): boolean => !moving.has(file);
  return {
    records,
    problems: [...chain.problems, ...problems.filter(still)],
    edits: edits.filter(still).sort((a, b) => byText(a.file, b.file)),
    pending: records === newest ? pending : undefined,
  };
}

function follow(
  root: Folder,
  { run, changes }: LedgerRecord,
  expected: Map<string, string>,
  lostJournals: Set<string>,
): void {
  for (const { path, after } of changes) {
    lostJournals.delete(path);
    if (after === null || FLEETING.test(path)) {
      expected.delete(path);
    } else if (!MANY.test(path) || root.hash(path) !== after) {
      expected.set(path, after);
    } else {
      expected.delete(path);
      const isOutcome = run !== undefined && path === outcomePath(run);
      if (isOutcome && lacksJournal(root, run)) lostJournals.add(journalPath(run, 1));
    }
  }
}

/** Only a model's answer is sure to have been synced to a journal. */
function lacksJournal(root: Folder, id: string): boolean {
  if (root.has(journalPath(id, 1))) return false;
  return (root.readJson<RunRecord>(outcomePath(id))?.models?.length ?? 0) > 0;
}

function compare(root: Folder, expected: Map<string, string>): Pick<Audit, "problems" | "edits"> {
  const problems: Problem[] = [];
  const edits: HandEdit[] = [];
  for (const [file, hash] of expected) {
    const found = root.hash(file);
    if (found === hash) continue;
    if (EDITABLE.test(file)) edits.push({ file, edit: found ? "changed" : "deleted" });
    else problems.push(damageAt(file, found ? "is not what was committed" : "is missing"));
  }
  for (const file of filesUnder(root, "state")) {
    if (!expected.has(file)) edits.push({ file, edit: "added" });
  }
  return { problems, edits };
}

function* filesUnder(root: Folder, folder: string): Generator<string, void> {
  for (const { name, kind } of root.list(folder)) {
    if (kind === "folder") yield* filesUnder(root, `${folder}/${name}`);
    else yield `${folder}/${name}`;
  }
}

function* journalDamage(root: Folder): Generator<Problem, void> {
  for (const { id, files } of allJournaledRuns(root)) {
    const reading = readJournal(root, id);
    for (const { path, line } of reading.damage) yield damageAt(path, "fails its checksum", line);
    if (reading.files < files) yield damageAt(journalPath(id, reading.files + 1), "is missing");
  }
}
