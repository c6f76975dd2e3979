import { asFault, Fault } from "../core/errors.ts";
import { sha256 } from "../core/hash.ts";
import { LIMITS } from "../core/limits.ts";
import { formatBytes } from "../core/text.ts";
import type { Glob } from "../policy/glob.ts";
import type { Folder } from "./folder.ts";
import { obstacleAbove, obstacleAt } from "./targets.ts";

/** Something that a run saw, and that must still be so when it commits. */
export interface Observation {
  what: string;
  holds(): boolean;
}

/** A file of the root as it is now: its bytes, if it exists, and the means to see if it changed. */
function observe(root: Folder, path: string): { bytes?: Buffer; seen: Observation } {
  const bytes = root.read(path);
  const hash = bytes ? sha256(bytes) : null;
  return { bytes, seen: { what: path, holds: () => root.hash(path) === hash } };
}

/** As `observe`, for one of cronrig's own JSON files. */
export function observeJson<Value>(
  root: Folder,
  path: string,
): { value?: Value; seen: Observation } {
  const { bytes, seen } = observe(root, path);
  return { value: bytes && root.readJson<Value>(path, bytes), seen };
}

/** As `observe`, for a path under state/, where an operator may have put anything. */
export function observeState(root: Folder, path: string): ReturnType<typeof observe> {
  try {
    checkStatePath(root, path);
    if ((root.stat(`state/${path}`)?.size ?? 0) > LIMITS.stateBytes) {
      const limit = formatBytes(LIMITS.stateBytes);
      throw new Fault(`state/${path} is over ${limit}, too large to read. Split it`);
    }
    return observe(root, `state/${path}`);
  } catch (error) {
    throw asFault(error) ?? error;
  }
}

export function checkStatePath(root: Folder, path: string): void {
  const obstacle = obstacleAt(root, `state/${path}`);
  if (obstacle) throw new Fault(`state/${path} ${obstacle}`);
}

/** The paths under state/ in the folders that could hold a match, in no order. */
export function listState(root: Folder, glob: Glob): string[] {
  const obstacle = obstacleAbove(root, `state/${glob.base}*`);
  if (obstacle) throw new Fault(`state/${glob.source} ${obstacle}`);
  const paths: string[] = [];
  const walk = (prefix: string, depth: number): void => {
    for (const { name, kind } of root.list(`state/${prefix}`)) {
      // Emacs keeps such a link beside a file for as long as it is being edited.
      if (kind === "link" && name.startsWith(".#")) continue;
      if (kind !== "folder") paths.push(prefix + name);
      else if (depth > 1) walk(`${prefix}${name}/`, depth - 1);
    }
  };
  walk(glob.base, glob.depth);
  return paths;
}
