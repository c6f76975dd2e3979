import lockfile from "proper-lockfile";
import { systemClock } from "../core/clock.ts";
import { codeOf } from "../core/errors.ts";
import type { Folder } from "./folder.ts";

// A lock only saves work. Two processes can hold it at once, and the commit is safe if they do.

const STALE_MS = 4000;
/** A new lock is dated up to a second ahead. */
const PATIENCE_MS = STALE_MS + 1200;
const POLL_MS = 25;

const OPTIONS = { stale: STALE_MS, update: 1000, realpath: false, onCompromised: () => undefined };

/** Gives the function that lets go, or undefined if a live process kept the lock all along. */
export type Lock = (name: string, onWait: () => void) => Promise<(() => void) | undefined>;

export function fileLock(root: Folder, signal: AbortSignal): Lock {
  const clock = systemClock();
  return async (name, onWait) => {
    const giveUpMs = clock.now() + PATIENCE_MS;
    for (let round = 0; ; round++) {
      const release = tryLock(root, name);
      if (release || clock.now() > giveUpMs) return release;
      if (round === 0) onWait();
      await clock.sleep(POLL_MS * (0.5 + Math.random()), signal);
    }
  };
}

export function tryLock(root: Folder, name: string): (() => void) | undefined {
  try {
    const release = lockfile.lockSync(root.path(`locks/${name}`), OPTIONS);
    return () => {
      try {
        release();
      } catch {
        // It went stale and someone took it over, so there is nothing to let go of.
      }
    };
  } catch (error) {
    // ENOENT: another process cleared the same stale lock at the same moment.
    if (codeOf(error) === "ELOCKED" || (codeOf(error) === "ENOENT" && root.has("locks"))) {
      return undefined;
    }
    throw error;
  }
}

export function isLocked(root: Folder, name: string): boolean {
  return lockfile.checkSync(root.path(`locks/${name}`), OPTIONS);
}
