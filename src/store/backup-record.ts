import { HOUR_MS } from "../core/duration.ts";
import { Fault } from "../core/errors.ts";
import { prettyJson } from "../core/json.ts";
import type { Rig } from "../rig/rig.ts";
import { Schedule } from "../schedule/schedule.ts";
import type { Folder } from "./folder.ts";
import { readRecord } from "./ledger.ts";
import { replaceFile } from "./replace-file.ts";
import type { Root } from "./root.ts";

/** How backups have gone, so that `status` need not ask the repository. */
export interface BackupRecord {
  good?: { id: string; at: string };
  /** Of the latest try, if that failed. */
  error?: string;
}

const FILE = "backup.json";

export function readBackupRecord(root: Folder): BackupRecord {
  try {
    return root.readJson<BackupRecord>(FILE) ?? {};
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    return { error: `${root.path(FILE)} is damaged. Run: cronrig backup` };
  }
}

export function writeBackupRecord(root: Folder, record: BackupRecord): void {
  replaceFile(root.path(FILE), prettyJson(record));
}

/** A backup may take this long before it counts as overdue. */
const ALLOWANCE_MS = 6 * HOUR_MS;

export function backupProblems({ backup, timezone }: Rig, root: Root): string[] {
  if (!backup) return [];
  const { good, error } = readBackupRecord(root);
  if (error !== undefined) return [`the last backup failed: ${error}`];
  const nowMs = root.clock.now();
  const since = good?.at ?? readRecord(root, 1)?.at;
  const due = new Schedule(backup.cron, timezone, ALLOWANCE_MS).latest(nowMs - ALLOWANCE_MS);
  if (since === undefined || Date.parse(since) >= due.ms) return [];
  return [`the backup that was due at ${due.iso} has not been made. Run: cronrig backup`];
}
