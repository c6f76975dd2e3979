import { readFileSync } from "node:fs";
import { basename } from "node:path";
import type { Seed } from "../rig/seeds.ts";
import { readBackupRecord, writeBackupRecord } from "../store/backup-record.ts";
import { pause, pauseOf } from "../store/pauses.ts";
import { replaceFile } from "../store/replace-file.ts";
import type { Root } from "../store/root.ts";
import { plantSeeds } from "../store/seeds.ts";
import type { Snapshot } from "./restic.ts";
import { coverage, type Source } from "./snapshot.ts";
import { besideRoot, checkSwappable, swap } from "./swap.ts";

export interface Resetting extends Source {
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
export async function reset(resetting: Resetting): Promise<NewRound> {
  const { root, restic, snapshot, jobs, seeds, closingReport } = resetting;
  checkSwappable(root);
  const checkCovered = await coverage(resetting);
  checkCovered();
  const report = closingReport();
  const kept = await restic.keep(snapshot);

  return besideRoot(root, async (dir) => {
    const fresh = root.sibling(dir).claim();
    plantSeeds(fresh, seeds);
    carryOver(root, fresh);
    const previous = await swap(root, fresh, jobs, checkCovered);
    // The new root has no owner yet, and another checkout must not become that.
    root.claim();
    return { snapshot: kept, report: root.path(`reports/${basename(report)}`), previous };
  });
}

function carryOver(root: Root, fresh: Root): void {
  for (const job of root.names("paused")) pause(fresh, [job], pauseOf(root, job) ?? "");
  writeBackupRecord(fresh, readBackupRecord(root));
  for (const name of root.names("reports").filter((each) => each.startsWith("round-"))) {
    const path = `reports/${name}`;
    replaceFile(fresh.path(path), readFileSync(root.path(path), "utf8"));
  }
}
