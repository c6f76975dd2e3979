import { Fault } from "../core/errors.ts";
import { flawIn, lineage } from "../policy/path.ts";
import { type Folder, parentOf } from "./folder.ts";

/** A path that a commit cannot write to. Nothing was committed. */
export class BadTarget extends Fault {}

const KIND_WORDS = {
  file: "a file",
  folder: "a folder",
  link: "a symbolic link",
  other: "a special file",
};

/** Refuses now whatever would stop a rename after the point of no return. */
export function checkTargets(root: Folder, changes: { path: string }[]): void {
  const paths = new Set(changes.map(({ path }) => path));
  const device = root.stat("staging")?.device;
  for (const path of paths) {
    const folders = lineage(path).slice(0, -1);
    const clash = folders.find((folder) => paths.has(folder));
    const flaw =
      flawIn(path.replace(/^state\//, "")) ??
      (clash && `needs ${clash} to be a folder, but that is written as a file`) ??
      obstacleAt(root, path) ??
      lackOfAccess(root, path, folders, device);
    if (flaw) throw new BadTarget(`${path} ${flaw}`);
  }
}

/** Why a path cannot be a plain file that is reached through plain folders. */
export function obstacleAt(root: Folder, path: string): string | undefined {
  const above = obstacleAbove(root, path);
  if (above) return above;
  const kind = root.stat(path)?.kind ?? "file";
  return kind === "file" ? undefined : `is ${KIND_WORDS[kind]}. Only plain files are allowed`;
}

export function obstacleAbove(root: Folder, path: string): string | undefined {
  for (const folder of lineage(parentOf(path))) {
    const kind = folder === "" ? "folder" : (root.stat(folder)?.kind ?? "folder");
    if (kind !== "folder") {
      return `lies behind ${folder}, which is ${KIND_WORDS[kind]}. Only plain folders are allowed`;
    }
  }
  return undefined;
}

function lackOfAccess(
  root: Folder,
  path: string,
  folders: string[],
  device: number | undefined,
): string | undefined {
  const nearest = folders.findLast((folder) => root.has(folder));
  if (nearest !== undefined && root.stat(nearest)?.device !== device) {
    return "is on another filesystem. Keep the whole root on one";
  }
  const needed = [nearest ?? "", ...(root.has(path) ? [path] : [])];
  const locked = needed.find((part) => !root.disk.canWrite(root.path(part)));
  return locked === undefined
    ? undefined
    : `cannot be written. Check the mode of ${root.path(locked)}`;
}
