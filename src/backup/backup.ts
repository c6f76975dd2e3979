import { asFault, Fault } from "../core/errors.ts";
import { prettyJson } from "../core/json.ts";
import { readBackupRecord, writeBackupRecord } from "../store/backup-record.ts";
import type { Root } from "../store/root.ts";
import { withCopy } from "./copy.ts";
import type { Restic, Snapshot } from "./restic.ts";
import { countFiles } from "./walk.ts";

/** What a snapshot must hold. It lies beside the root's files, and only in the snapshot. */
export const CONTENTS = "snapshot.json";

export interface Contents {
  ledger: number;
  /** This one included. */
  files: number;
}

/** `open` is called here, so that a missing secret is recorded like any other failure. */
export async function backUp(root: Root, open: () => Restic): Promise<Snapshot> {
  if (!root.has("root.json")) throw new Fault(`there is nothing in ${root.dir} to back up yet`);
  root.claim();
  try {
    const restic = open();
    const snapshot = await withCopy(
      root,
      "backup",
      () => true,
      (copy, ledger) => {
        const contents: Contents = { ledger, files: countFiles(copy) + 1 };
        copy.create(CONTENTS, [prettyJson(contents)]);
        return restic.backup(copy.dir, contents.files);
      },
    );
    const at = new Date(root.clock.now()).toISOString();
    writeBackupRecord(root, { good: { id: snapshot.id, at } });
    await restic.applyRetention().catch((error: unknown) => {
      if (!(error instanceof Fault)) throw error;
      throw new Fault(
        `snapshot ${snapshot.id.slice(0, 8)} is good, but old ones were not removed: ${error.message}`,
      );
    });
    return snapshot;
  } catch (error) {
    const fault = asFault(error);
    if (fault) writeBackupRecord(root, { ...readBackupRecord(root), error: fault.message });
    throw error;
  }
}
