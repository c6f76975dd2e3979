import { dirname } from "node:path";
import { finish, removeDeadStaging } from "./finish.ts";
import { tolerate } from "./folder.ts";
import { leaveHint, type LedgerRecord, newestNumber, readRecord, recordPath } from "./ledger.ts";
import type { Root } from "./root.ts";
import { type Change, stage } from "./stage.ts";
import { checkTargets } from "./targets.ts";

export interface Transaction {
  cause: string;
  run?: string;
  /** They reach their places in this order. */
  changes: Change[];
}

/**
 * Decides what to commit as record `number`, or that there is nothing to. It may read the root,
 * and is called again whenever another process commits first.
 */
export type Plan = (number: number) => Transaction | undefined;

/**
 * The only way that state and outcomes change. It needs no lock: creating a ledger record's name
 * is the commit, and only one process can create each name.
 */
export function commit(root: Root, plan: Plan): LedgerRecord | undefined {
  for (;;) {
    const number = newestNumber(root) + 1;
    // Made once, before anything is read: if it is gone later, what was read no longer holds.
    const staging = `${number}-${root.uniqueName()}`;
    root.disk.makeFolder(root.path(`staging/${staging}`));

    let record: LedgerRecord | undefined;
    let overtaken: boolean;
    try {
      finish(root, number - 1);
      record = prepare(root, number, staging, plan);
      overtaken = record
        ? !root.link(`staging/${staging}/record`, recordPath(number))
        : root.has(recordPath(number));
    } catch (error) {
      overtaken = root.has(recordPath(number)) || !root.has(`staging/${staging}`);
      if (!overtaken) {
        root.removeFolder(`staging/${staging}`);
        throw error;
      }
    }

    // A link can take effect and still report an error, so the ledger has the last word.
    if (record && (!overtaken || readRecord(root, number)?.staging === staging)) {
      finish(root, number);
      removeDeadStaging(root, number);
      leaveHint(root, number);
      return record;
    }
    root.removeFolder(`staging/${staging}`);
    if (!overtaken) return undefined;
  }
}

function prepare(
  root: Root,
  number: number,
  staging: string,
  plan: Plan,
): LedgerRecord | undefined {
  const transaction = plan(number);
  if (!transaction) return undefined;
  const { cause, run, changes } = transaction;
  checkTargets(root, changes);
  const record: LedgerRecord = {
    number,
    previous: number > 1 ? root.hash(recordPath(number - 1)) : null,
    at: new Date(root.clock.now()).toISOString(),
    cause,
    run,
    commit: root.gitCommit,
    staging,
    changes: stage(root, `staging/${staging}`, changes),
  };
  root.create(`staging/${staging}/record`, [`${JSON.stringify(record)}\n`]);
  root.sync(`staging/${staging}`);
  root.sync("staging");
  if (number === 1) syncRoot(root);
  return record;
}

/** The process that made the root may have died before it could. */
function syncRoot(root: Root): void {
  root.sync("");
  tolerate(["EACCES"], () => root.disk.syncFolder(dirname(root.dir)));
}
