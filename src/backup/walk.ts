import { type Dirent, opendirSync, readlinkSync } from "node:fs";
import { unlessAbsent } from "../core/errors.ts";
import { sha256 } from "../core/hash.ts";
import type { Folder } from "../store/folder.ts";

/** Every file and link below a folder, in no order and in flat memory. */
export function* walk(
  root: Folder,
  folder: string,
  wanted: (path: string) => boolean = () => true,
): Generator<{ path: string; entry: Dirent }, void> {
  const listing = unlessAbsent(() => opendirSync(root.path(folder), { bufferSize: 256 }));
  try {
    for (let entry = listing?.readSync(); entry; entry = listing?.readSync()) {
      const path = folder === "" ? entry.name : `${folder}/${entry.name}`;
      if (!wanted(path)) continue;
      if (entry.isDirectory()) yield* walk(root, path, wanted);
      else if (entry.isFile() || entry.isSymbolicLink()) yield { path, entry };
    }
  } finally {
    listing?.closeSync();
  }
}

export function countFiles(root: Folder): number {
  let count = 0;
  for (const { entry } of walk(root, "")) if (entry.isFile()) count += 1;
  return count;
}

/** The same for two roots only if their state, marks and cursors are. Zero if there are none. */
export function stateDigest(root: Folder): bigint {
  let sum = 0n;
  for (const folder of ["state", "memory"]) {
    for (const { path, entry } of walk(root, folder)) {
      const content = entry.isFile() ? root.hash(path) : readlinkSync(root.path(path));
      sum += BigInt(`0x${sha256(`${path}\0${content}`)}`);
    }
  }
  return sum;
}
