import { describeProblem, Fault } from "../core/errors.ts";
import { verifyRoot } from "../history/verify.ts";
import { writeBackupRecord } from "../store/backup-record.ts";
import { Folder } from "../store/folder.ts";
import { newestNumber } from "../store/ledger.ts";
import { pause } from "../store/pauses.ts";
import type { Root } from "../store/root.ts";
import { CONTENTS, type Contents } from "./backup.ts";
import type { Restic, Snapshot } from "./restic.ts";
import { besideRoot, checkConfirmation, checkSwappable, swap } from "./swap.ts";
import { countFiles, stateDigest } from "./walk.ts";

/**
 * Lends the work a snapshot, restored into an empty folder and verified. With `damaged`, the
 * operator accepts damage that the root already had when it was backed up.
 */
export function withSnapshot<Result>(
  root: Root,
  restic: Restic,
  snapshot: Snapshot & { damaged?: boolean },
  work: (restored: Root, contents: Contents) => Result | Promise<Result>,
): Promise<Result> {
  return besideRoot(root, async (dir) => {
    await restic.restore(snapshot, dir);
    const folder = new Folder(root.disk, dir);
    const unsound = (problem: string): Fault =>
      new Fault(
        `snapshot ${snapshot.id.slice(0, 8)} is not sound: ${problem}. Nothing was changed`,
      );
    const contents = folder.readJson<Contents>(CONTENTS);
    if (!contents || countFiles(folder) !== contents.files)
      throw unsound("some of its files are missing");
    folder.remove(CONTENTS);
    const restored = root.sibling(dir).claim();
    const [damage] = verifyRoot(restored);
    if (damage && !snapshot.damaged) {
      throw unsound(`${describeProblem(damage)}. If no other will do, pass --damaged to restore`);
    }
    if (newestNumber(restored) !== contents.ledger) throw unsound("its ledger is cut short");
    return work(restored, contents);
  });
}

export interface Restoring {
  root: Root;
  restic: Restic;
  snapshot: Snapshot;
  jobs: string[];
  confirm: string | undefined;
}

/** Gives the path of the root that was replaced, if there was one. */
export function restore({
  root,
  restic,
  snapshot,
  jobs,
  confirm,
}: Restoring): Promise<string | null> {
  checkSwappable(root);
  return withSnapshot(root, restic, snapshot, (restored, { ledger }) => {
    const digest = stateDigest(restored);
    restored.disown();
    // The old box may still be alive, and two must not both post.
    pause(restored, jobs, "the job has been paused since a restore");
    writeBackupRecord(restored, {
      good: { id: snapshot.id, at: new Date(snapshot.time).toISOString() },
    });
    return swap(root, restored, jobs, () => {
      if (hasNews(root, digest, ledger)) {
        checkConfirmation(root, confirm, `${root.dir} has state or runs that this snapshot lacks.`);
      }
      carrySpend(root, restored);
    });
  });
}

function hasNews(root: Root, digest: bigint, ledger: number): boolean {
  const own = stateDigest(root);
  if (own === 0n && root.names("runs").length === 0) return false;
  return own !== digest || root.names("ledger").some((name) => parseInt(name) > ledger);
}

/** Money that has been spent stays spent, whatever happens to the state. */
export function carrySpend(from: Root, to: Root): void {
  for (const name of from.names("spend").filter((each) => each.endsWith(".jsonl"))) {
    const path = `spend/${name}`;
    if ((from.stat(path)?.size ?? 0) <= (to.stat(path)?.size ?? 0)) continue;
    to.remove(`${path}.hint`);
    to.remove(path);
    to.create(path, from.chunks(path));
  }
  to.sync("spend");
}
