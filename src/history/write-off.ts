import { UsageError } from "../core/errors.ts";
import type { RunRecord } from "../core/run.ts";
import { commit } from "../store/commit.ts";
import { outcomeChange, stamp } from "../store/outcomes.ts";
import type { Root } from "../store/root.ts";
import { journalPath, outcomePath, parseRunId, runIdAt } from "../store/run-paths.ts";
import { filesOfRun, missedRun } from "../store/runs.ts";
import type { Change } from "../store/stage.ts";
import { appendPath, readAppend } from "../store/versions.ts";
import { waitingChange } from "../store/waiting.ts";
import { isExpendable } from "./chain.ts";
import { verifyRoot } from "./verify.ts";

/** Gives up a damaged piece of history, as a commit. Gives the paths that it cost. */
export function writeOff(root: Root, path: string): string[] {
  if (!verifyRoot(root).some(({ file }) => file === path)) {
    throw new UsageError(`"${path}" is not damaged. Give a path as \`cronrig verify\` prints it`);
  }
  if (!isExpendable(path)) {
    throw new UsageError(`the root cannot do without ${path}. Put back a copy from a backup`);
  }
  const record = commit(root, (ledger) => ({
    cause: "write-off",
    changes: changesFor(root, path, ledger),
  }));
  return record?.changes.map((change) => change.path) ?? [];
}

function changesFor(root: Root, path: string, ledger: number): Change[] {
  const id = runIdAt(path);
  const name = parseRunId(id);
  if (!name) return removing([path, ...appendsOn(root, path)]);
  if (path !== outcomePath(id)) {
    // A run's journal is read as a whole, from its first file on.
    const journals = filesOfRun(root, id).filter((file) => file.endsWith(".jsonl"));
    return removing([path, journalPath(id, 1), ...journals]);
  }
  // A slot with no record at all would be run again, and could not be denied if it was waiting.
  const reason = "its record was lost, and written off";
  const run: RunRecord = { ...missedRun(name.job, name.slot), id, outcome: "skipped", reason };
  return [outcomeChange(stamp(root, run, ledger)), waitingChange(id, undefined)];
}

function removing(paths: string[]): Change[] {
  return [...new Set(paths)].map((path) => ({ kind: "delete", path, evenIfAbsent: true }));
}

/** Without its base, an append would still pass for a stored version, and be built on. */
function appendsOn(root: Root, path: string): string[] {
  const lost = /^versions\/(\w+)/.exec(path)?.[1];
  if (lost === undefined) return [];
  const successors = new Map<string | undefined, string[]>();
  for (const name of root.names("versions").filter((each) => each.endsWith(".append"))) {
    const hash = name.slice(0, -".append".length);
    const base = readAppend(root, hash)?.base;
    successors.set(base, [...(successors.get(base) ?? []), hash]);
  }
  const hashes = new Set(successors.get(lost));
  for (const hash of hashes) for (const next of successors.get(hash) ?? []) hashes.add(next);
  return [...hashes].map(appendPath);
}
