import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { Fault } from "../core/errors.ts";
import type { Seed } from "../rig/seeds.ts";
import { readBackupRecord, writeBackupRecord } from "../store/backup-record.ts";
import { settle } from "../store/finish.ts";
import { listTray } from "../store/outbox.ts";
import { pause, pauseOf } from "../store/pauses.ts";
import { replaceFile } from "../store/replace-file.ts";
import type { Root } from "../store/root.ts";
import { plantSeeds } from "../store/seeds.ts";
import { listWaiting } from "../store/waiting.ts";
import type { Restic, Snapshot } from "./restic.ts";
import { carrySpend, withSnapshot } from "./restore.ts";
import { besideRoot, checkSwappable, swap } from "./swap.ts";
import { stateDigest } from "./walk.ts";

export interface Resetting {
  root: Root;
  restic: Restic;
  snapshot: Snapshot;
  jobs: string[];
  seeds: Seed[];
  /** Writes the round's last report into the old root, and gives its path. */
  closingReport: () => string;
}

export interface NewRound {
  snapshot: Snapshot;
  report: string;
  previous: string | null;
}

/** Starts again from the seeds, but only once the repository has been seen to hold the state. */
export async function reset({
  root,
  restic,
  snapshot,
  jobs,
  seeds,
  closingReport,
}: Resetting): Promise<NewRound> {
  checkSwappable(root);
  const checkCovered = await coverage(root, restic, snapshot);
  checkCovered();
  const report = closingReport();
  const kept = await restic.keep(snapshot);

  return besideRoot(root, async (dir) => {
    const fresh = root.sibling(dir).claim();
    plantSeeds(fresh, seeds);
    for (const job of root.names("paused")) pause(fresh, [job], pauseOf(root, job) ?? "");
    writeBackupRecord(fresh, readBackupRecord(root));
    const closing = root.names("reports").filter((name) => name.startsWith("round-"));
    for (const name of closing) {
      replaceFile(
        fresh.path(`reports/${name}`),
        readFileSync(root.path(`reports/${name}`), "utf8"),
      );
    }
    const previous = await swap(root, fresh, jobs, () => {
      checkCovered();
      carrySpend(root, fresh);
    });
    return { snapshot: kept, report: root.path(`reports/${basename(report)}`), previous };
  });
}

/** Gives a check that throws if the root holds anything that would be lost with this snapshot. */
export async function coverage(
  root: Root,
  restic: Restic,
  snapshot: Snapshot,
): Promise<() => void> {
  const digest = await withSnapshot(root, restic, snapshot, stateDigest);
  return () => {
    settle(root);
    if (stateDigest(root) !== digest) {
      throw new Fault(
        `the state has changed since snapshot ${snapshot.id.slice(0, 8)}, so nothing was changed. ` +
          "Run `cronrig backup` again, and pass the new id",
      );
    }
    const [waiting] = listWaiting(root);
    if (waiting) throw new Fault(`${waiting.id} is waiting for approval. Approve or deny it first`);
    if (listTray(root, "outbox").length > 0) {
      throw new Fault(
        "some messages have not gone out. Deliver or drop them first: cronrig outbox",
      );
    }
  };
}
