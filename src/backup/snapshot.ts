// Looking into a snapshot, and holding it against the present root.
import { Fault } from "../core/errors.ts";
import { settle } from "../store/finish.ts";
import { Folder } from "../store/folder.ts";
import { newestNumber, readRecord, recordPath } from "../store/ledger.ts";
import { listTray } from "../store/outbox.ts";
import type { Root } from "../store/root.ts";
import { readRun } from "../store/runs.ts";
import { listWaiting } from "../store/waiting.ts";
import { CONTENTS, type Contents, damageIn } from "./backup.ts";
import { nameOf, type Restic, type Snapshot } from "./restic.ts";
import { besideRoot } from "./swap.ts";
import { countFiles, stateDigest } from "./walk.ts";

export interface Source {
  root: Root;
  restic: Restic;
  snapshot: Snapshot;
  /** Accepts damage that the root already had when it was backed up. */
  damaged?: boolean;
}

/** Lends the work a snapshot, restored into an empty folder and verified. */
export function withSnapshot<Result>(
  { root, restic, snapshot, damaged }: Source,
  work: (restored: Root, contents: Contents) => Result | Promise<Result>,
): Promise<Result> {
  const unsound = (problem: string): Fault =>
    new Fault(`${nameOf(snapshot)} is not sound: ${problem}. Nothing was changed`);
  return besideRoot(root, async (dir) => {
    await restic.restore(snapshot, dir);
    const folder = new Folder(root.disk, dir);
    const contents = folder.readJson<Contents>(CONTENTS);
    if (!contents || countFiles(folder) !== contents.files) {
      throw unsound("some of its files are missing. Choose another: cronrig backup --list");
    }
    folder.remove(CONTENTS);
    const restored = root.sibling(dir).claim();
    const damage = damaged ? undefined : damageIn(restored);
    if (damage) throw unsound(`${damage}. If no other will do, pass --damaged to restore`);
    if (newestNumber(restored) !== contents.ledger) throw unsound("its ledger is cut short");
    return work(restored, contents);
  });
}

/** Gives a check that throws if the root holds anything that would be lost with this snapshot. */
export function coverage(source: Source): Promise<() => void> {
  const { root, snapshot } = source;
  const again = "so nothing was changed. Run `cronrig backup`, and pass the new id";
  // No snapshot of a damaged root can be better than the root.
  return withSnapshot({ ...source, damaged: true }, (restored, { ledger }) => {
    const digest = stateDigest(restored);
    const head = restored.hash(recordPath(ledger));
    return () => {
      settle(root);
      if (root.hash(recordPath(ledger)) !== head) {
        throw new Fault(`${nameOf(snapshot)} is of another round or root, ${again}`);
      }
      if (stateDigest(root) !== digest) {
        throw new Fault(`the state has changed since ${nameOf(snapshot)}, ${again}`);
      }
      const lacking = workAfter(root, ledger);
      if (lacking) throw new Fault(`${lacking} has run since ${nameOf(snapshot)}, ${again}`);
      checkNothingWaits(root);
    };
  });
}

/** The first run after a record that committed or paid, though it may have changed no state. */
function workAfter(root: Root, ledger: number): string | undefined {
  for (let number = ledger + 1; root.has(recordPath(number)); number++) {
    const run = readRun(root, readRecord(root, number)?.run ?? "");
    if (run?.outcome === "committed" || run?.models?.length) return run.id;
  }
  return undefined;
}

function checkNothingWaits(root: Root): void {
  const [waiting] = listWaiting(root);
  if (waiting) throw new Fault(`${waiting.id} is waiting for approval. Approve or deny it first`);
  if (listTray(root, "outbox").length + listTray(root, "undelivered").length > 0) {
    throw new Fault("some messages have not gone out. Deliver or drop them first: cronrig outbox");
  }
}
