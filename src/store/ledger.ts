import { Fault } from "../core/errors.ts";
import { type Folder, writeAll } from "./folder.ts";
import type { Root } from "./root.ts";

/** A path in the root, with the SHA-256 of its content; null where there is no file. */
export interface PathChange {
  path: string;
  before: string | null;
  after: string | null;
  /** For an append, how long the file was. */
  appendedAt?: number;
}

/** One commit. Records are numbered from 1 and never changed or removed. */
export interface LedgerRecord {
  number: number;
  /** The hash of the record before. */
  previous: string | null;
  at: string;
  /** `run`, `seed`, `schedule`… */
  cause: string;
  run?: string;
  /** The rig's git commit. */
  commit: string | null;
  /** The folder under staging/ in which the file for change `n` is named `n`. */
  staging: string;
  changes: PathChange[];
}

export const HINT = "ledger/hint";
const HINT_EVERY = 32;

export function recordPath(number: number): string {
  return `ledger/${String(number).padStart(9, "0")}.json`;
}

export function readRecord(root: Folder, number: number): LedgerRecord | undefined {
  return root.readJson<LedgerRecord>(recordPath(number));
}

/** 0 for an empty ledger. Takes the same time however long the ledger is. */
export function newestNumber(root: Root): number {
  const exists = (number: number): boolean => number > 0 && root.has(recordPath(number));
  let number = root.knownRecord;
  if (!exists(number)) number = Number(root.read(HINT)?.toString());
  if (!exists(number)) number = highestListed(root);
  while (exists(number + 1)) number += 1;
  // The second look is for writers that made both records since the first.
  if (exists(number + 2) && !exists(number + 1)) {
    throw new Fault(`${root.path(recordPath(number + 1))} is missing. Put it back from a backup`);
  }
  return (root.knownRecord = number);
}

/** The hint may be stale, torn or absent: that costs time, never correctness. */
export function leaveHint(root: Folder, number: number): void {
  if (number % HINT_EVERY !== 0) return;
  try {
    root.remove(HINT);
    const file = root.disk.create(root.path(HINT));
    try {
      writeAll(file, `${number}\n`);
    } finally {
      file.close();
    }
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error)) throw error;
  }
}

export function highestListed(root: Folder): number {
  return root.list("ledger").reduce((most, { name }) => Math.max(most, parseInt(name) || 0), 0);
}
