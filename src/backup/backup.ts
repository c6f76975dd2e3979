import { asFault, describeProblem, Fault } from "../core/errors.ts";
import { prettyJson } from "../core/json.ts";
import { verifyRoot } from "../history/verify.ts";
import { readBackupRecord, writeBackupRecord } from "../store/backup-record.ts";
import type { Folder } from "../store/folder.ts";
import { recordPath } from "../store/ledger.ts";
import type { Root } from "../store/root.ts";
import { omission, withCopy } from "./copy.ts";
import { nameOf, type Restic, type Snapshot } from "./restic.ts";
import { countFiles } from "./walk.ts";

/** What a snapshot must hold. It lies beside the root's files, and only in the snapshot. */
export const CONTENTS = "snapshot.json";

export interface Contents {
  ledger: number;
  /** This one included. */
  files: number;
}

/** `open` is called here, so that a missing secret is recorded like any other failure. */
export async function backUp(root: Root, open: () => Restic, takeOver = false): Promise<Snapshot> {
  root.existing().claim();
  try {
    const restic = open();
    await spareOtherRoot(root, restic, takeOver);
    const snapshot = await takeSnapshot(root, restic);
    const at = new Date(root.clock.now()).toISOString();
    writeBackupRecord(root, { good: { id: snapshot.id, at } });
    await restic.applyRetention().catch((error: unknown) => {
      if (!(error instanceof Fault)) throw error;
      throw new Fault(
        `${nameOf(snapshot)} is good, but old ones were not removed: ${error.message}`,
      );
    });
    return snapshot;
  } catch (error) {
    const fault = asFault(error);
    if (fault) writeBackupRecord(root, { ...readBackupRecord(root), error: fault.message });
    throw error;
  }
}

/**
 * Timers make a nearly empty root on a new box, or where one was lost. Its snapshots would pass
 * for the latest, and retention would drop the real ones in their favour.
 */
async function spareOtherRoot(root: Root, restic: Restic, takeOver: boolean): Promise<void> {
  if (readBackupRecord(root).good) return;
  const snapshots = await restic.snapshots();
  const latest = snapshots.at(-1);
  const own = roundOf(root);
  if (!latest || snapshots.some(({ round }) => round === own)) return;
  if (!takeOver) {
    throw new Fault(
      "the repository holds another root of this rig, so no snapshot was made. To bring that " +
        "back: cronrig restore latest. To go on with this one instead: cronrig backup --take-over",
    );
  }
  await restic.keep(latest);
}

/** No two ledgers begin with the same record. */
function roundOf(root: Folder): string {
  return root.hash(recordPath(1))?.slice(0, 16) ?? "empty";
}

/** A flawed root is still worth a snapshot, but not one that counts or pushes a sound one out. */
function takeSnapshot(root: Root, restic: Restic): Promise<Snapshot> {
  return withCopy(root, { purpose: "backup" }, async (copy, ledger) => {
    const contents: Contents = { ledger, files: countFiles(copy) + 1 };
    copy.create(CONTENTS, [prettyJson(contents)]);
    const snapshot = await restic.backup(copy.dir, contents.files, roundOf(copy));
    const flaw = omission(root) ?? damageIn(root.sibling(copy.dir));
    if (flaw === undefined) return snapshot;
    throw new Fault(`${nameOf(snapshot)} was made, but does not count as good: ${flaw}`);
  });
}

export function damageIn(root: Root): string | undefined {
  const [damage] = verifyRoot(root);
  return damage && describeProblem(damage);
}
