import { copyFileSync, linkSync, mkdirSync, readlinkSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { execa } from "execa";
import { codeOf, Fault, unlessAbsent } from "../core/errors.ts";
import { lineage } from "../policy/path.ts";
import { settle } from "../store/finish.ts";
import { Folder } from "../store/folder.ts";
import { HINT, newestNumber, readRecord, recordPath } from "../store/ledger.ts";
import { fileLock } from "../store/lock.ts";
import type { Root } from "../store/root.ts";
import { filesOfRun } from "../store/runs.ts";
import { walk } from "./walk.ts";

/** What belongs to running processes, or can be made again. */
const TRANSIENT = /^(staging|locks|cache|scratch|ledger\/hint)$/;
const MOST_ROUNDS = 10_000;
const FILES_BETWEEN_TURNS = 2000;

interface Order {
  purpose: "backup" | "export";
  /** Asked of each file, and of each folder that leads to it. By default, all are. */
  wanted?: (path: string) => boolean;
}

/** Lends the work a copy of the root as it stood after one commit, while jobs go on committing. */
export async function withCopy<Result>(
  root: Root,
  { purpose, wanted = () => true }: Order,
  work: (copy: Folder, ledger: number) => Promise<Result>,
): Promise<Result> {
  const release = await waitForLock(root, purpose);
  // The path is always the same, since restic finds a snapshot's parent by it.
  const copy = new Folder(root.disk, root.path(`cache/${purpose}`));
  // Node's own removal holds each folder's whole listing in memory.
  const clear = (): Promise<unknown> => execa("rm", ["-rf", "--", copy.dir]);
  try {
    await clear();
    mkdirSync(copy.dir, { recursive: true });
    const ledger = await fill(root, copy, (path) => !TRANSIENT.test(path) && wanted(path));
    // Without a hint, finding the newest record takes a listing of them all.
    if (copy.has("ledger")) copy.create(HINT, [`${ledger}\n`]);
    return await work(copy, ledger);
  } finally {
    await clear().finally(release);
  }
}

/** What a copy of this root would lack, if anything, and how to mend that. */
export function omission(root: Folder): string | undefined {
  for (const { name, kind } of root.list("")) {
    if (kind !== "link" || TRANSIENT.test(name)) continue;
    return `${root.path(name)} is a link, and what it leads to is left out. Move that into the root`;
  }
  for (const { path } of walk(root, "state")) {
    // Node lists such a name with this character in it, and then cannot open it.
    if (!path.includes("\uFFFD") || root.has(path)) continue;
    return `${JSON.stringify(path)} is left out, since its name is not UTF-8. Rename it`;
  }
  return undefined;
}

async function waitForLock(root: Root, purpose: string): Promise<() => void> {
  const release = await fileLock(root, new AbortController().signal)(
    `@${purpose}`,
    () => undefined,
  );
  if (release) return release;
  throw new Fault(`another ${purpose} of this root is under way. Wait for it to end`);
}

/**
 * A commit replaces files and never changes one, so a hard link is a copy. The ledger names each
 * path that changed during the walk, and those are linked again until a pass meets no new commit.
 */
async function fill(root: Root, copy: Folder, wanted: (path: string) => boolean): Promise<number> {
  let copied = settle(root);
  // Ledger records are taken by number, so that the copy has none from beyond its own.
  const isLater = (path: string): boolean =>
    path.startsWith("ledger/") && parseInt(path.slice(7)) > copied;
  let count = 0;
  for (const { path, entry } of walk(root, "", (each) => wanted(each) && !isLater(each))) {
    if (entry.isDirectory()) copy.makeFolders(path);
    else mirror(root, copy, path);
    // The lock is kept fresh by a timer.
    if ((count += 1) % FILES_BETWEEN_TURNS === 0) await nextTurn();
  }

  for (let round = 0; round < MOST_ROUNDS; round++) {
    const newest = settle(root);
    const paths = new Set<string>();
    while (copied < newest) for (const path of touchedBy(root, (copied += 1))) paths.add(path);
    for (const path of paths) {
      if (!lineage(path).every(wanted)) continue;
      if (copy.stat(path)?.kind !== "folder") copy.remove(path);
      mirror(root, copy, path);
    }
    if (newestNumber(root) === newest) return newest;
  }
  throw new Fault("jobs commit too fast for a copy to catch up. Pause them, then try again");
}

function touchedBy(root: Root, number: number): string[] {
  const { changes = [], run } = readRecord(root, number) ?? {};
  return [
    recordPath(number),
    ...changes.map(({ path }) => path),
    ...[...walk(root, `conflicts/${number}`)].map(({ path }) => path),
    // Its journals are in no commit.
    ...(run === undefined ? [] : filesOfRun(root, run)),
  ];
}

/** A file that has gone meanwhile, or given way to a folder, is left out. */
function mirror(root: Folder, copy: Folder, path: string): void {
  const [from, to] = [root.path(path), copy.path(path)];
  try {
    linkSync(from, to);
  } catch (error) {
    const kind = root.stat(path)?.kind;
    // A listing can name a file twice, if a commit has just replaced it.
    if (codeOf(error) === "EEXIST" || (kind !== "file" && kind !== "link")) return;
    mkdirSync(dirname(to), { recursive: true });
    if (codeOf(error) === "ENOENT") mirror(root, copy, path);
    // The kernel refuses to link what someone else owns, as after an edit with sudo.
    else if (kind === "link") symlinkSync(readlinkSync(from), to);
    else unlessAbsent(() => copyFileSync(from, to));
  }
}
