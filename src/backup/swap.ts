// Restore and reset build a whole new root beside the old one, and then exchange the two.
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { execa } from "execa";
import { Fault, UsageError } from "../core/errors.ts";
import { randomHex } from "../core/hash.ts";
import { isLocked, tryLock } from "../store/lock.ts";
import { incomingOf, type Root } from "../store/root.ts";

/** Lends the work an empty folder beside the root, and clears away what a killed process left. */
export async function besideRoot<Result>(
  root: Root,
  work: (dir: string) => Promise<Result>,
): Promise<Result> {
  const place = root.realDir();
  const prefix = `${basename(place)}.draft-`;
  mkdirSync(dirname(place), { recursive: true, mode: 0o700 });
  for (const name of readdirSync(dirname(place))) {
    const pid = name.startsWith(prefix) ? parseInt(name.slice(prefix.length)) : NaN;
    if (pid > 0 && !existsSync(`/proc/${pid}`)) remove(join(dirname(place), name));
  }
  const dir = join(dirname(place), `${prefix}${process.pid}-${randomHex(4)}`);
  mkdirSync(dir, { mode: 0o700 });
  return work(dir).finally(() => remove(dir));
}

export function checkConfirmation(root: Root, confirm: string | undefined, danger: string): void {
  if (confirm !== undefined && confirm.replace(/\/+$/, "") === root.dir) return;
  throw new UsageError(`${danger} To go on, pass the root's exact path: --confirm ${root.dir}`);
}

export function checkSwappable(root: Root): void {
  const place = root.realDir();
  if (existsSync(place) && statSync(place).dev !== statSync(dirname(place)).dev) {
    throw new Fault(
      `${place} is a mount point, which cannot be swapped. Keep the root in a folder of it`,
    );
  }
  const held = root.names("locks").map((name) => name.replace(/\.lock$/, ""));
  const active = held.find((name) => isLocked(root, name));
  if (active !== undefined) throw busy(active);
}

/**
 * Puts the fresh root in place while no job can start, and gives the old one's new path. A kill
 * between the two renames leaves the fresh one under a name that the next command looks for.
 */
export async function swap(
  root: Root,
  fresh: Root,
  jobs: string[],
  lastLook: () => void,
): Promise<string | null> {
  const place = root.realDir();
  await execa("sync", ["--file-system", fresh.dir]);
  checkSwappable(root);
  const releases: (() => void)[] = [];
  try {
    for (const job of root.has("locks") ? jobs : []) {
      releases.push(tryLock(root, job) ?? refuse(job));
    }
    lastLook();
    carrySpend(root, fresh);
    const stamp = new Date(root.clock.now()).toISOString().slice(0, 19).replaceAll(":", "");
    const aside = root.names("").length > 0 ? `${place}.before-${stamp}-${randomHex(4)}` : null;
    remove(incomingOf(place));
    renameSync(fresh.dir, incomingOf(place));
    root.disk.syncFolder(dirname(place));
    if (aside) renameSync(place, aside);
    root.finishSwap();
    // A container that was starting just now has the old root mounted, and must not run in it.
    if (aside) remove(join(aside, "locks"));
    return aside;
  } finally {
    for (const release of releases) release();
  }
}

/** Money that has been spent stays spent. Either root may have lines that the other lacks. */
function carrySpend(from: Root, to: Root): void {
  for (const name of from.names("spend").filter((each) => each.endsWith(".jsonl"))) {
    const path = `spend/${name}`;
    const linesIn = (root: Root): string[] => root.read(path)?.toString().split("\n") ?? [];
    const lines = new Set([...linesIn(to), ...linesIn(from)]);
    to.remove(`${path}.hint`);
    to.remove(path);
    to.create(path, [[...lines].join("\n")]);
  }
  to.sync("spend");
}

function refuse(job: string): never {
  throw busy(job);
}

function busy(name: string): Fault {
  const holder = name.startsWith("@") ? "another cronrig command" : `a run of ${name}`;
  return new Fault(`${holder} is active, so nothing was changed. Pause the jobs, and let it end`);
}

function remove(dir: string): void {
  rmSync(dir, { recursive: true, force: true });
}
